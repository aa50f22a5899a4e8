-- Blocks and schema fields. The input `title` and the field `title` are two names.
local TEMPLATE = table.concat({
  "---",
  "input:",
  "  schema:",
  "    title: string",
  "    docs(array):",
  "      title: string, The heading of a page",
  "---",
  "😀 {{title}} {{! aside }}",
  "{{#each docs}}",
  "😀 {{title}} of {{../title}}",
  "{{else}}",
  "Nothing.",
  "{{/each}}",
}, "\n")
local ON_THE_FIELD = "10Gft"

return function(test)
  test("in a template, hover, definition and rename know a nested field", function(editor)
    editor:open_with_server(TEMPLATE)
    editor:type(ON_THE_FIELD .. "K")
    editor:wait_to_see("docs[].title")
    editor:type("<C-]>")
    editor:wait_for("vim.api.nvim_win_get_cursor(0)", { 6, 6 })
    editor:type(ON_THE_FIELD .. ":lua vim.lsp.buf.rename('heading')<CR>")
    editor:wait_for_text((TEMPLATE:gsub("title: string, ", "heading: string, "):gsub("{{title}} of", "{{heading}} of")))
  end)

  test("in a template, a block highlights its tags and folds", function(editor)
    editor:open_with_server(TEMPLATE)
    editor:type("11Gfe:lua vim.lsp.buf.document_highlight()<CR>")
    editor:wait_for(
      [[vim.tbl_map(function(mark) return mark[2] + 1 end,
        vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_get_namespaces()["nvim.lsp.references"], 0, -1, {}))]],
      { 9, 11, 13 }
    )
    editor:type(":setlocal foldlevel=9 foldmethod=expr foldexpr=v:lua.vim.lsp.foldexpr()<CR>")
    editor:wait_for("vim.fn.foldlevel(10) > vim.fn.foldlevel(8)", true)
    editor:type("9Gzc")
    editor:wait_for("{ vim.fn.foldclosed(9), vim.fn.foldclosedend(9) }", { 9, 10 })
  end)

  test("in a template, the syntax file knows an opener and a comment", function(editor)
    editor:open("{{#if a}} {{!-- }} --}} \\{{#if a}} {{#custom a}} `{{! code }}`")
    editor:wait_for(
      [[vim.tbl_map(function(column) return vim.fn.synIDattr(vim.fn.synID(1, column, 1), "name") end,
        { 1, 21, 28, 38, 53 })]],
      { "promptdslTag", "promptdslNote", "", "", "promptdslCode" }
    )
  end)
end
