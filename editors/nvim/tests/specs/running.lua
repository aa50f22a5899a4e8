-- A run, against the stand-in for a model's endpoint.
local HEADER = "---\nexpect: int\nanswer: 7\n---\n"

local function with_endpoint(editor, steps)
  local url
  local server = vim.system({ "python", editor.repository .. "/tests/stand_in.py" }, {
    stdout = function(_, line)
      url = url or line
    end,
  })
  local passed, failure = pcall(function()
    assert(vim.wait(20000, function()
      return url ~= nil
    end))
    editor:write("../config/promptls/settings.toml", 'model = "stand-in"')
    steps({ init = ("vim.env.OPENAI_BASE_URL = %q\nvim.env.OPENAI_API_KEY = nil"):format(vim.trim(url)) })
  end)
  server:kill("sigkill")
  assert(passed, failure)
end

return function(test)
  test("after a run, each alternative shows its rate until the prompt changes", function(editor)
    with_endpoint(editor, function(options)
      editor:open_with_server(HEADER .. "😀 A <teacher|pirate> adds", options)
      editor:type("G:PromptlsRun<CR>")
      editor:wait_to_see("<teacher 100% (1/1)|pirate 0% (0/1)> adds")
      editor:wait_to_see("1/2 passed")
      editor:type("A up<Esc>")
      editor:wait_to_see("<teacher|pirate> adds up")
    end)
  end)

  test("a run can be stopped", function(editor)
    with_endpoint(editor, function(options)
      editor:open_with_server(HEADER .. "😀 A sloth adds", options)
      editor:type("G:PromptlsRun<CR>")
      editor:wait_to_see("Stop run")
      editor:type(":PromptlsStop<CR>")
      editor:wait_to_see("promptls: stopped")
    end)
  end)
end
