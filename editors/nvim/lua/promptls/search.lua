-- Looks for a server that works, and records why each other candidate does not.
local M = {}

local PROBE_TIMEOUT_SECONDS = 10
local TIMED_OUT = 124
local is_windows = vim.fn.has("win32") == 1
local program_name = is_windows and "promptls.exe" or "promptls"

---Servers run here, so that nothing relative (PYTHONPATH, a pyenv shim) resolves into the edited project.
M.plugin_folder = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")

---@class promptls.Candidate
---@field origin string Where it was looked for
---@field program? string
---@field version? string Set if it works
---@field problem? string Set if it does not

---@return promptls.Candidate
local function candidate_in_clone()
  local clone = vim.fn.fnamemodify(M.plugin_folder, ":h:h")
  local program = vim.fs.joinpath(clone, ".venv", is_windows and "Scripts" or "bin", program_name)
  -- A copy of editors/nvim alone has no clone around it, and the .venv two levels up is someone else's.
  if vim.fn.isdirectory(vim.fs.joinpath(clone, "server", "promptls")) == 0 then
    return { origin = "the plugin's .venv", problem = "the plugin is not inside a clone of promptls" }
  end
  return { origin = "the plugin's .venv", program = program }
end

local function is_absolute(folder)
  return folder:match(is_windows and "^%a:[/\\]" or "^/") ~= nil
end

---Not `exepath()`: it follows relative entries, and on Windows the current folder, into the edited project.
---@return promptls.Candidate[]
local function candidates_on_path()
  local candidates, seen = {}, {}
  for folder in vim.gsplit(vim.env.PATH or "", is_windows and ";" or ":", { plain = true }) do
    local program = vim.fs.joinpath(folder == "" and "." or folder, program_name)
    if not seen[program] and vim.fn.filereadable(program) == 1 then
      seen[program] = true
      local problem = not is_absolute(folder) and "not run, because its PATH entry is relative" or nil
      table.insert(candidates, { origin = "PATH", program = program, problem = problem })
    end
  end
  return #candidates > 0 and candidates or { { origin = "PATH", problem = "no folder on it holds promptls" } }
end

---@param result vim.SystemCompleted
local function describe_failure(result)
  if result.code == TIMED_OUT then
    return ("--version gave no answer in %d seconds"):format(PROBE_TIMEOUT_SECONDS)
  end
  if result.code == 0 then
    return "--version did not print promptls and a version"
  end
  local last_line = vim.trim(result.stderr or ""):match("[^\n]*$")
  return ("--version exited with status %d. %s"):format(result.code, last_line)
end

---Fills in the candidate's `version` or `problem`.
---@param candidate promptls.Candidate
---@param on_done fun()
local function probe(candidate, on_done)
  if not candidate.problem and vim.fn.executable(candidate.program) == 0 then
    candidate.problem = vim.uv.fs_stat(candidate.program) and "not executable" or "no such file"
  end
  if candidate.problem then
    return on_done()
  end
  local function on_exit(result)
    candidate.version = result.code == 0 and result.stdout:match("^promptls (%S+)") or nil
    candidate.problem = not candidate.version and describe_failure(result) or nil
    on_done()
  end
  local options = { cwd = M.plugin_folder, text = true, timeout = PROBE_TIMEOUT_SECONDS * 1000 }
  local started, reason = pcall(vim.system, { candidate.program, "--version" }, options, vim.schedule_wrap(on_exit))
  if not started then
    candidate.problem = ("cannot start (%s). Is its Python gone?"):format(tostring(reason):match("E%u+") or reason)
    on_done()
  end
end

---Tries candidates in order, without blocking, until one works.
---@param on_done fun(found: promptls.Candidate?, failed: promptls.Candidate[])
function M.find(on_done)
  -- The clone's server comes first: its version is the plugin's.
  local candidates = vim.list_extend({ candidate_in_clone() }, candidates_on_path())
  local function try(index)
    local candidate = candidates[index]
    if not candidate then
      return on_done(nil, candidates)
    end
    probe(candidate, function()
      if candidate.version then
        on_done(candidate, vim.list_slice(candidates, 1, index - 1))
      else
        try(index + 1)
      end
    end)
  end
  try(1)
end

---@return promptls.Candidate? found
---@return promptls.Candidate[] failed
function M.find_and_wait()
  local found, failed
  M.find(function(...)
    found, failed = ...
  end)
  vim.wait(6 * PROBE_TIMEOUT_SECONDS * 1000, function()
    return failed ~= nil
  end, 10)
  return found, failed or {}
end

return M
