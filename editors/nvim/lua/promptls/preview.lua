-- The read-only split that lists a prompt's variants. The server writes its text and says when that changes.
local M = {}

local SCHEME = "promptls-preview://"

---@class promptls.Preview
---@field buffer integer
---@field client_id? integer
---@field latest_request integer

---@type table<string, promptls.Preview> By URI
local previews = {}

local function write(buffer, text)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split((text:gsub("\n$", "")), "\n", { plain = true }))
  vim.bo[buffer].modifiable = false
end

local function fetch(uri)
  local preview = previews[uri]
  local client = preview and vim.lsp.get_client_by_id(preview.client_id)
  if not client then
    return
  end
  preview.latest_request = preview.latest_request + 1
  local request = preview.latest_request
  client:request("workspace/textDocumentContent", { uri = uri }, function(failure, content)
    if request == preview.latest_request and vim.api.nvim_buf_is_loaded(preview.buffer) then
      write(preview.buffer, content and content.text or ("No preview: " .. (failure and failure.message or uri)))
    end
  end, preview.buffer)
end

---@return promptls.Preview
local function create(uri)
  -- A restored session may hold an empty buffer of this name.
  if vim.fn.bufexists(uri) == 1 then
    vim.api.nvim_buf_delete(vim.fn.bufadd(uri), { force = true })
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, uri)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].undolevels = -1
  vim.api.nvim_create_autocmd("BufReadCmd", {
    buffer = buffer,
    callback = function()
      vim.bo[buffer].filetype = "promptls-preview"
      fetch(uri)
    end,
  })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      previews[uri] = nil
    end,
  })
  vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buffer, desc = "Close the preview" })
  return { buffer = buffer, latest_request = 0 }
end

---@return integer?
local function preview_window_in_this_tab()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.startswith(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window)), SCHEME)
  end)
end

---Files share one preview window, or each would narrow the source further.
local function open_beside(buffer)
  local window = preview_window_in_this_tab()
  if window then
    vim.api.nvim_win_set_buf(window, buffer)
  else
    window = vim.api.nvim_open_win(buffer, false, { split = "right", win = 0 })
  end
  local options = { wrap = true, linebreak = true, number = false, relativenumber = false, spell = false }
  for name, value in pairs(options) do
    vim.wo[window][0][name] = value
  end
  -- Last, so that the user's own settings for this filetype win.
  vim.api.nvim_win_call(window, function()
    vim.bo.filetype = "promptls-preview"
  end)
end

---Handles `window/showDocument`. Neovim's own handler would put the preview in place of the source.
---@type lsp.Handler
function M.on_show_document(failure, parameters, context)
  local uri = parameters.uri
  if not vim.startswith(uri, SCHEME) then
    return vim.lsp.handlers["window/showDocument"](failure, parameters, context)
  end
  previews[uri] = previews[uri] or create(uri)
  previews[uri].client_id = context.client_id
  if vim.fn.bufwinid(previews[uri].buffer) == -1 then
    open_beside(previews[uri].buffer)
  end
  fetch(uri)
  return { success = true }
end

---Handles `workspace/textDocumentContent/refresh`.
---@type lsp.Handler
function M.on_refresh(_, parameters)
  vim.schedule(function()
    fetch(parameters.uri)
  end)
  return vim.NIL
end

return M
