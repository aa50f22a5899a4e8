-- Whole files, typed key by key, and folders whose names a URI must encode.
local TEXT = "---\nvars:\n  language:\n    - JavaScript\n    - Java\n---\n$$\n##Tone\n##sum([1,<2|3>]) {{language}}"
local TOOL = "---\nfunctions: {heat: {parameters: {properties: {room: {type: string}, unit: {enum: [kelvin]}}}}}\n---\n"
  .. '##heat(room="Hall'
local SUGGEST_UNASKED = [[
vim.o.completeopt = "menuone,noselect"
vim.api.nvim_create_autocmd("LspAttach", {
  callback = function(event)
    vim.lsp.completion.enable(true, event.data.client_id, event.buf, { autotrigger = true })
  end,
})
]]
local COUNT_ANSWERS = [[
vim.api.nvim_create_autocmd("LspRequest", {
  callback = function(event)
    local request = event.data.request
    if request.method == "textDocument/completion" and request.type == "complete" then
      vim.schedule(function()
        vim.g.answers = (vim.g.answers or 0) + 1
      end)
    end
  end,
})
]]
local SLOW_SERVER = require("editor").slow_server

return function(test)
  for speed, init in pairs({ quick = SUGGEST_UNASKED, slow = SUGGEST_UNASKED .. SLOW_SERVER }) do
    test(("typing is left alone, and the closing rule is outdented (%s server)"):format(speed), function(editor)
      editor:open_with_server("", { init = init })
      -- 'autoindent' gives each line the indentation of the one above.
      editor:type("i---\nvars:\n  language:\n  - JavaScript\n- Java\n---")
      editor:type("\n$$\n##Tone\n##sum([1,<lt>2|3>]) {{language}}<Esc>")
      editor:wait_for_text(TEXT)
    end)

    test(("typing opens a list of values, and none of punctuation (%s server)"):format(speed), function(editor)
      editor:open_with_server(TOOL, { init = init .. COUNT_ANSWERS })
      editor:type('GA"')
      editor:wait_for("vim.g.answers", 1)
      assert(editor:evaluate("vim.fn.pumvisible()") == 0, editor:screen())
      editor:type(",unit=")
      editor:wait_to_see('"kelvin"')
    end)

    test(("typing goes on after the bar of a new choice (%s server)"):format(speed), function(editor)
      editor:open_with_server("😀 Be very brief", { init = init })
      editor:choose_next("Make the selection a choice")
      editor:type("fbvegra")
      editor:wait_for_text("😀 Be very <brief|>")
      editor:type("ilong<Esc>")
      editor:wait_for_text("😀 Be very <brief|long>")
    end)
  end

  test("typing a rule inside closed front matter or in the body keeps its indentation", function(editor)
    editor:open("---\nvars:\n  page: |\n    Above\n---\n  Body")
    editor:type("4Go---<Esc>Go---<Esc>")
    editor:wait_for_text("---\nvars:\n  page: |\n    Above\n    ---\n---\n  Body\n  ---")
  end)

  for _, folder in ipairs({ "proj (copy)", "josé" }) do
    test("closing one file keeps another's diagnostics, in " .. folder, function(editor)
      editor:write(folder .. "/a.prompt", "<a|b")
      editor:write(folder .. "/b.prompt", "Sound")
      local count = ("#vim.diagnostic.get(vim.fn.bufadd(%q))"):format(folder .. "/a.prompt")
      editor:open_with_server("Hi")
      editor:wait_for(count, 1)
      for _, name in ipairs({ "a", "b" }) do
        editor:type((":edit %s<CR>"):format(vim.fn.fnameescape(folder .. "/" .. name .. ".prompt")))
        editor:wait_for_server()
      end
      -- The scan that closing starts has ended once it has found this.
      local marker = editor:write("zz/marker.prompt", "<a|b")
      editor:type(":bdelete<CR>")
      editor:wait_for(("#vim.diagnostic.get(vim.fn.bufadd(%q))"):format(marker), 1)
      editor:wait_for(count, 1)
    end)
  end

  test("headings and code look as in Markdown", function(editor)
    editor:open("# Title\nPlain `code`")
    local group = "vim.fn.synIDattr(vim.fn.synID(%d, %d, 1), 'name')"
    editor:wait_for(group:format(1, 3), "promptdslHeading")
    editor:wait_for(group:format(2, 9), "promptdslCode")
    editor:wait_for(group:format(2, 1), "")
  end)
end
