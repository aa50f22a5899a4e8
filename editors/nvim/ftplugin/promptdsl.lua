if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = true

vim.bo.commentstring = "%% %s"
vim.bo.comments = ":%%"
-- Prompts are prose in long lines, so wrap between words.
vim.opt_local.linebreak = true

vim.b.undo_ftplugin = "setlocal commentstring< comments< linebreak<"

local function define(name, server_command, description)
  vim.api.nvim_buf_create_user_command(0, name, function()
    require("promptls.commands").run_at_cursor(server_command)
  end, { bar = true, desc = description })
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. " | delcommand -buffer " .. name
end

define("PromptlsPreview", "promptls.preview", "Show the variants of the prompt at the cursor in a split")
define("PromptlsExpand", "promptls.expand", "Replace the prompt at the cursor with its variants")
define("PromptlsRun", "promptls.run", "Send the variants of the prompt at the cursor to a model")
define("PromptlsCoverage", "promptls.coverage", "Find which lines of the prompt at the cursor its cases need")
define("PromptlsStop", "promptls.stopRun", "Stop this file's run")
define("PromptlsReport", "promptls.openReport", "Open the report of the prompt at the cursor in the browser")
define("PromptlsCoverageReport", "promptls.openCoverage", "Open its coverage page in the browser")

if vim.fn.has("nvim-0.11") == 1 then
  require("promptls.server").warn_of_bad_setting()
end
