-- Tells the server of files that move. Neovim itself sends neither willRenameFiles nor didRenameFiles.
local M = {}

local TIMEOUT_MILLISECONDS = 30000

local function parameters_of(old, new)
  return { files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } } }
end

local function absolute(path)
  return vim.fs.normalize(vim.fn.fnamemodify(path, ":p"), { expand_env = false })
end

local function refuse(reason)
  vim.notify("promptls moved nothing: " .. reason, vim.log.levels.WARN)
end

---Each project has a server of its own, and two must not both edit one file.
---@return vim.lsp.Client?
local function client_for(path)
  local clients = vim.lsp.get_clients({ name = "promptls" })
  table.sort(clients, function(first, second)
    return #(first.root_dir or "") > #(second.root_dir or "")
  end)
  return vim.iter(clients):find(function(client)
    return client.root_dir == nil or vim.fs.relpath(client.root_dir, path) ~= nil
  end)
end

---@param paths string[] The new path, after the old one unless that is the current file's
function M.move(paths)
  if #paths > 2 then
    return refuse("give one path or two, with a backslash before each space")
  end
  local old = absolute(#paths == 2 and paths[1] or vim.api.nvim_buf_get_name(0))
  local new = absolute(paths[#paths])
  if vim.fn.isdirectory(new) == 1 or vim.endswith(paths[#paths], "/") then
    new = vim.fs.joinpath(new, vim.fs.basename(old))
  end
  local client = client_for(old)
  if (#paths == 1 and vim.api.nvim_buf_get_name(0) == "") or not vim.uv.fs_stat(old) then
    return refuse("there is no such file. Save it first")
  elseif vim.uv.fs_stat(new) or vim.fn.bufloaded(new) == 1 then
    return refuse(new .. " exists already")
  elseif vim.fs.relpath(old, new) then
    return refuse("a folder cannot move into itself")
  elseif not client then
    return refuse("open a prompt of this project first, so that its server runs")
  end
  local parameters = parameters_of(old, new)
  local answer, failure = client:request_sync("workspace/willRenameFiles", parameters, TIMEOUT_MILLISECONDS)
  if not answer or answer.err then
    return refuse(answer and answer.err.message or failure or "the server did not answer")
  end
  if answer.result then
    vim.lsp.util.apply_workspace_edit(answer.result, client.offset_encoding)
  end
  vim.lsp.util.rename(old, new)
  client:notify("workspace/didRenameFiles", parameters)
end

---After `:saveas`, the preview goes on with the buffer under its new name.
function M.follow_renames(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  vim.api.nvim_create_autocmd("BufWritePost", {
    group = vim.api.nvim_create_augroup("promptls.moving." .. buffer, {}),
    buffer = buffer,
    callback = function()
      local old = name
      name = vim.api.nvim_buf_get_name(buffer)
      for _, client in ipairs(old ~= name and old ~= "" and vim.lsp.get_clients({ name = "promptls" }) or {}) do
        client:notify("workspace/didRenameFiles", parameters_of(old, name))
      end
    end,
  })
end

return M
