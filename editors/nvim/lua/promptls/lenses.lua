-- Shows code lenses and keeps them fresh. Neovim 0.12 follows edits by itself; 0.11 has to be driven.
local M = {}

local function neovim_follows_edits()
  return vim.lsp.codelens.enable ~= nil
end

---Not `codelens.refresh()`: it does nothing while a request is out, so the last edit could be missed.
local function request_lenses(client, buffer)
  local parameters = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  client:request("textDocument/codeLens", parameters, function(failure, lenses, context)
    if vim.api.nvim_buf_is_loaded(buffer) and context.version == vim.lsp.util.buf_versions[buffer] then
      vim.lsp.codelens.on_codelens(failure, lenses, context)
    end
  end, buffer)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.enable(client, buffer)
  if neovim_follows_edits() then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  local group = vim.api.nvim_create_augroup("promptls.lenses", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd("LspNotify", {
    group = group,
    buffer = buffer,
    callback = function(event)
      local method = event.data.method
      local is_new_text = method == "textDocument/didChange" or method == "textDocument/didOpen"
      if is_new_text and event.data.client_id == client.id then
        request_lenses(client, buffer)
      end
    end,
  })
  request_lenses(client, buffer)
end

---Handles `workspace/codeLens/refresh`, which 0.11 lacks and 0.12.2 ignores once a buffer has been edited.
---@type lsp.Handler
function M.on_refresh(_, _, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    if not neovim_follows_edits() then
      request_lenses(client, buffer)
    elseif vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
      vim.lsp.codelens.enable(false, { bufnr = buffer })
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end
  return vim.NIL
end

return M
