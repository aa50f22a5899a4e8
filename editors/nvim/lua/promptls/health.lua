-- `:checkhealth promptls`
local M = {}

local INSTALL_ADVICE = {
  "Install the server on PATH: `pipx install <a clone of promptls>`. It needs Python 3.11 or newer.",
  "Or run `make .venv/installed` in the plugin's clone.",
  'Or name it: vim.lsp.config("promptls", { cmd = { "/path/to/promptls", "serve" } })',
  "Then :edit the file again.",
}

local function check_configured_server(command)
  local problem = require("promptls.server").problem_with_setting()
  if problem then
    vim.health.error("Your cmd setting: " .. problem, "Mend it, or remove it to have the plugin look for a server.")
  else
    vim.health.ok("Your cmd setting: " .. (type(command) == "table" and table.concat(command, " ") or "a function"))
  end
end

local function check_search()
  local found, failed = require("promptls.search").find_and_wait()
  for _, candidate in ipairs(failed) do
    local place = candidate.program and ("%s (%s)"):format(candidate.origin, candidate.program) or candidate.origin
    vim.health.info(("Tried %s: %s"):format(place, candidate.problem))
  end
  if found then
    vim.health.ok(("promptls %s from %s: %s"):format(found.version, found.origin, found.program))
  else
    vim.health.error("No server was found", INSTALL_ADVICE)
  end
end

local function check_running_clients()
  local clients = vim.lsp.get_clients({ name = "promptls" })
  for _, client in ipairs(clients) do
    local buffer_count = vim.tbl_count(client.attached_buffers)
    vim.health.ok(("Running for %d buffer(s) in %s"):format(buffer_count, client.root_dir or "no project"))
  end
  if #clients == 0 then
    vim.health.info("Not running. It starts when a *.prompt file is opened.")
  end
  vim.health.info("Log: " .. vim.lsp.log.get_filename())
end

function M.check()
  vim.health.start("Neovim")
  local version = vim.version()
  local name = ("Neovim %d.%d.%d"):format(version.major, version.minor, version.patch)
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error(name .. " is too old", "Install Neovim 0.11 or newer.")
    return
  end
  vim.health.ok(name)

  vim.health.start("Server")
  local command = require("promptls.server").configured_command()
  if command then
    check_configured_server(command)
  else
    check_search()
  end
  check_running_clients()
end

return M
