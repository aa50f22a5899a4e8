if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = true

vim.bo.commentstring = "%% %s"
vim.bo.comments = ":%%"
-- Prompts are prose in long lines, so wrap between words.
vim.opt_local.linebreak = true

vim.api.nvim_buf_create_user_command(0, "PromptlsPreview", function()
  require("promptls.commands").run_at_cursor("promptls.preview")
end, { bar = true, desc = "Show the variants of the prompt at the cursor in a split" })

vim.api.nvim_buf_create_user_command(0, "PromptlsExpand", function()
  require("promptls.commands").run_at_cursor("promptls.expand")
end, { bar = true, desc = "Replace the prompt at the cursor with its variants" })

vim.api.nvim_buf_create_user_command(0, "PromptlsRun", function()
  require("promptls.commands").run_at_cursor("promptls.run")
end, { bar = true, desc = "Send the variants of the prompt at the cursor to a model" })

vim.api.nvim_buf_create_user_command(0, "PromptlsStop", function()
  require("promptls.commands").run_at_cursor("promptls.stopRun")
end, { bar = true, desc = "Stop this file's run" })

vim.b.undo_ftplugin = "setlocal commentstring< comments< linebreak<"
  .. " | delcommand -buffer PromptlsPreview | delcommand -buffer PromptlsExpand"
  .. " | delcommand -buffer PromptlsRun | delcommand -buffer PromptlsStop"

if vim.fn.has("nvim-0.11") == 1 then
  require("promptls.server").warn_of_bad_setting()
end
