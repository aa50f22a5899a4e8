if vim.b.did_indent then
  return
end
vim.b.did_indent = true

vim.bo.indentexpr = "v:lua.require'promptls.typing'.indentation(v:lnum)"
vim.bo.indentkeys = "0=---"

vim.b.undo_indent = "setlocal indentexpr< indentkeys<"
