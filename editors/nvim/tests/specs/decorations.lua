-- What is drawn over the text: lenses, hints and colours.
local function colour_at(editor, text)
  return editor:evaluate(([[(function()
    vim.cmd.redraw()
    local colour = vim.api.nvim_get_hl(0, { name = "Normal" }).fg
    local marks = vim.inspect_pos(0, 0, vim.fn.getline(1):find(%q, 1, true) - 1).semantic_tokens
    for _, mark in ipairs(marks) do
      colour = vim.api.nvim_get_hl(0, { name = mark.opts.hl_group_link, link = false }).fg or colour
    end
    return colour
  end)()]]):format(text))
end

return function(test)
  test("lenses follow edits", function(editor)
    editor:open_with_server("😀 The <dog|cat>")
    editor:wait_to_see("2 variants")
    editor:type("A [s]<Esc>")
    editor:wait_to_see("4 variants")
  end)

  test("lenses follow the project's config, also after an edit", function(editor)
    editor:write("promptls.toml", "")
    editor:open_with_server("😀 The <dog|cat>")
    editor:wait_to_see("2 variants")
    editor:type("A[ runs]<Esc>")
    editor:wait_to_see("4 variants")
    editor:write("promptls.toml", '[matrix]\noptional_brackets = ""')
    editor:wait_to_see("2 variants")
  end)

  test("hints follow edits", function(editor)
    editor:open_with_server("😀 $$add(3,4) apples")
    editor:wait_to_see("4) = 7 apples")
    editor:type("f4r9")
    editor:wait_to_see("9) = 12 apples")
  end)

  test("settings reach the server, and a user's on_attach takes nothing away", function(editor)
    editor:open_with_server("😀 $$add(3,4) <a|b>", {
      init = [[vim.lsp.config("promptls", {
        on_attach = function() end,
        settings = { promptls = { inlayHints = { parameterNames = false } } },
      })]],
    })
    editor:wait_to_see("$$add(3,4) = 7")
    editor:wait_to_see("2 variants")
  end)

  test("matrix, calls and prose have different colours in the default scheme", function(editor)
    editor:open_with_server("😀 The <dog|cat> has 5 or $$add(3,4)")
    editor:wait_until(function()
      local prose, delimiter = colour_at(editor, "The"), colour_at(editor, "<")
      local alternative, sigil = colour_at(editor, "dog"), colour_at(editor, "$$")
      local colours = { [prose] = true, [delimiter] = true, [alternative] = true, [sigil] = true }
      return vim.tbl_count(colours) == 4 and colour_at(editor, "5") == prose
    end, function()
      return "two of them share a colour"
    end)
  end)

  test("a scheme's own colours, and the user's, are kept", function(editor)
    editor:open_with_server("😀", { init = "vim.cmd('highlight link @lsp.type.macro.promptdsl Todo')" })
    editor:wait_for("vim.api.nvim_get_hl(0, { name = '@lsp.type.macro.promptdsl' }).link", "Todo")
    editor:type(":colorscheme habamax<CR>")
    editor:wait_for("vim.api.nvim_get_hl(0, { name = '@lsp.type.keyword.promptdsl' }).link == nil", true)
  end)
end
