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
  test("after a run, each alternative shows its effect until the prompt changes", function(editor)
    with_endpoint(editor, function(options)
      editor:open_with_server(HEADER .. "😀 A <teacher|pirate> adds", options)
      editor:type("G:PromptlsRun<CR>")
      editor:wait_to_see("<teacher ref|pirate −100? pts> adds")
      editor:wait_to_see("1/2 passed")
      editor:type("A up<Esc>")
      editor:wait_to_see("<teacher|pirate> adds up")
    end)
  end)

  test("a run in a terminal gives effects, a report and a wording to pin", function(editor)
    with_endpoint(editor, function(options)
      editor:open_with_server(HEADER .. "A <pirate|teacher> adds", options)
      editor:type("G:silent !promptls run %<CR>")
      editor:wait_to_see("<pirate ref|teacher +100? pts> adds")
      editor:wait_to_see("Open report")
      editor:type("0fhK")
      editor:wait_to_see("+100 points against")
      editor:evaluate([[rawset(vim.ui, "open", function(uri)
        vim.g.opened = uri
        return vim.system({ "true" })
      end) and true]])
      editor:type(":PromptlsReport<CR>")
      editor:wait_for("vim.fs.basename(vim.g.opened)", "test.report.html")
      editor:choose_next("Pin the best wording")
      editor:type("gra")
      editor:wait_for_text(HEADER .. "A teacher adds")
    end)
  end)

  test("a large run offers a budget", function(editor)
    with_endpoint(editor, function(options)
      editor:open_with_server(HEADER .. "<pirate|teacher>" .. ("<a|b>"):rep(10), options)
      editor:choose_next("Budget of 200")
      editor:type("G:PromptlsRun<CR>")
      editor:wait_for_message("This is a sample")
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
