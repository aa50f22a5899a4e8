local WINDOWS = [[vim.tbl_map(function(window)
  local options = vim.bo[vim.api.nvim_win_get_buf(window)]
  return { options.filetype, options.modifiable, window == vim.api.nvim_get_current_win() }
end, vim.api.nvim_list_wins())]]
local SOURCE_ALONE = { { "promptdsl", true, true } }
local SOURCE_AND_PREVIEW = { { "promptdsl", true, true }, { "promptls-preview", false, false } }

return function(test)
  test("the preview opens beside the source and follows edits", function(editor)
    editor:open_with_server("😀 The <dog|cat>")
    editor:type(":PromptlsPreview<CR>")
    editor:wait_to_see("😀 The cat")
    editor:wait_for(WINDOWS, SOURCE_AND_PREVIEW)
    editor:type("fccwfox<Esc>")
    editor:wait_to_see("😀 The fox")
    editor:wait_to_lose("😀 The cat")
  end)

  test("the preview opens from its lens", function(editor)
    editor:open_with_server("😀 The <dog|cat>")
    editor:wait_to_see("Preview")
    editor:choose_next("Preview")
    editor:type(":lua vim.lsp.codelens.run()<CR>")
    editor:wait_to_see("😀 The cat")
  end)

  test("the preview of another prompt, or another file, reuses the window", function(editor)
    editor:open_with_server("😀 The <dog|cat>\n===\n😀 A <bee|fly>")
    editor:type(":PromptlsPreview<CR>")
    editor:wait_to_see("😀 The cat")
    editor:type("G:PromptlsPreview<CR>")
    editor:wait_to_see("😀 A fly")
    editor:write("other.prompt", "😀 One <owl|hen>")
    editor:type(":edit other.prompt<CR>")
    editor:wait_to_see("One <owl|hen>")
    editor:wait_for_server()
    editor:type(":PromptlsPreview<CR>")
    editor:wait_to_see("😀 One hen")
    editor:wait_for(WINDOWS, SOURCE_AND_PREVIEW)
  end)

  test("the preview survives :edit, closes with q, and opens again", function(editor)
    editor:open_with_server("😀 The <dog|cat>")
    editor:type(":PromptlsPreview<CR>")
    editor:wait_to_see("😀 The cat")
    editor:type("<C-w>l:edit<CR>")
    editor:wait_for("vim.bo.filetype == 'promptls-preview' and vim.fn.search('The cat', 'n') > 0", true)
    editor:type("qfccwfox<Esc>")
    editor:wait_for(WINDOWS, SOURCE_ALONE)
    editor:type(":PromptlsPreview<CR>")
    editor:wait_to_see("😀 The fox")
  end)
end
