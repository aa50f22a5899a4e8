-- Starts the server, or tells the user that there is none.
local search = require("promptls.search")

local M = {}

---@type string?
local found_program

local function warn(problem)
  -- Later, or the "file opened" message overwrites it. Short, or Neovim asks to press Enter.
  vim.schedule(function()
    vim.notify_once(("promptls: %s. See :checkhealth promptls"):format(problem), vim.log.levels.WARN)
  end)
end

---The user's own `cmd`, if there is one.
---@return string[]|function|nil
function M.configured_command()
  local command = vim.lsp.config.promptls.cmd
  return command ~= M.start and command or nil
end

---@return string? problem
function M.problem_with_setting()
  local command = M.configured_command()
  if command == nil or type(command) == "function" then
    return nil
  end
  if type(command) ~= "table" or type(command[1]) ~= "string" then
    return 'cmd must be a list, such as { "promptls", "serve" }'
  end
  return vim.fn.executable(command[1]) == 0 and (command[1] .. " is not executable") or nil
end

---Neovim only logs a `cmd` that it cannot run.
function M.warn_of_bad_setting()
  if M.problem_with_setting() then
    warn("your cmd setting cannot run")
  end
end

---A failure is not remembered, so `:edit` picks up a server that was installed meanwhile.
---@param on_found fun()
function M.when_found(on_found)
  if M.configured_command() or (found_program and vim.fn.executable(found_program) == 1) then
    return on_found()
  end
  search.find(function(found)
    found_program = found and found.program
    if found then
      on_found()
    else
      warn("no server was found")
    end
  end)
end

---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config? vim.lsp.ClientConfig Early 0.11 releases do not pass it
function M.start(dispatchers, config)
  -- A user's own `root_dir` replaces the hook that searches.
  local program = found_program or (search.find_and_wait() or {}).program
  if not program then
    error("promptls: no server was found. See :checkhealth promptls", 0)
  end
  config = config or {}
  local options = { cwd = config.cmd_cwd or search.plugin_folder, env = config.cmd_env }
  return vim.lsp.rpc.start({ program, "serve", "--stdio" }, dispatchers, options)
end

return M
