-- Help with typing that the server cannot give, or not before the next key.
local M = {}

local KEEP = -1

local function is_rule(line)
  return line:find("^%-%-%-%s*$") ~= nil
end

---For 'indentexpr': the `---` that closes the front matter has none, and any other line keeps its own.
---@param number integer
function M.indentation(number)
  if not is_rule(vim.trim(vim.fn.getline(number))) then
    return KEEP
  end
  local is_open, has_key = false, false
  for index, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    if is_open and is_rule(line) then
      return KEEP -- it is closed already, so this rule is part of a value
    elseif is_open then
      has_key = has_key or (index < number and (line .. " "):find("^[%w_-]+:%s") ~= nil)
    elseif is_rule(line) then
      is_open = true
    elseif line:find("%S") and not vim.startswith(line, "#") then
      return KEEP
    end
  end
  return has_key and 0 or KEEP
end

---Follows a code action that leaves something to type.
---@param command lsp.Command
function M.place_cursor(command)
  local uri, line, column = unpack(command.arguments)
  if vim.uri_to_bufnr(uri) == vim.api.nvim_get_current_buf() then
    vim.cmd.normal({ vim.keycode("<Esc>"), bang = true }) -- ends the selection
    vim.api.nvim_win_set_cursor(0, { line + 1, vim.str_byteindex(vim.fn.getline(line + 1), "utf-32", column, false) })
  end
end

return M
