-- Runs one of the server's commands on the prompt at the cursor.
local M = {}

---@param command string
function M.run_at_cursor(command)
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = "promptls", bufnr = buffer })[1]
  if not client then
    vim.notify("promptls is not running for this buffer. See :checkhealth promptls", vim.log.levels.WARN)
    return
  end
  local arguments = { vim.uri_from_bufnr(buffer), vim.fn.line(".") - 1 }
  client:exec_cmd({ title = command, command = command, arguments = arguments }, { bufnr = buffer })
end

return M
