-- A fresh Neovim in a child process, with its own home and project. Tests type into it and read its screen.
local Editor = {}
Editor.__index = Editor

local TIMEOUT_MILLISECONDS = 20000

Editor.repository = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h")
Editor.plugin = Editor.repository .. "/editors/nvim"
---A line for init.lua, with which the server answers 300 ms late.
Editor.slow_server = ("vim.lsp.config('promptls', { cmd = { 'python', %q, 'promptls', 'serve' } })\n"):format(
  Editor.repository .. "/tests/lsp/delaying_proxy.py"
)

function Editor.new()
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder .. "/project/.git", "p")
  return setmetatable({ folder = folder, project = folder .. "/project" }, Editor)
end

---Writes a file, given its path from the project.
function Editor:write(name, text)
  local path = vim.fs.normalize(vim.fs.joinpath(self.project, name))
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  vim.fn.writefile(vim.split(text, "\n"), path)
  return path
end

---@param options? { runtime?: string, init?: string, path?: string }
function Editor:open(text, options)
  options = options or {}
  local add_plugin = ("vim.opt.runtimepath:prepend(%q)\n"):format(options.runtime or self.plugin)
  -- 'cmdheight' is high so that no message waits for Enter.
  local settings = "vim.cmd('set columns=160 lines=50 cmdheight=8 noswapfile')\n"
  self:write("../config/nvim/init.lua", add_plugin .. settings .. (options.init or ""))
  self:write("test.prompt", text)
  local environment = { PATH = options.path }
  for _, kind in ipairs({ "config", "data", "state", "cache" }) do
    environment[("XDG_%s_HOME"):format(kind:upper())] = vim.fs.joinpath(self.folder, kind)
  end
  local command = { vim.v.progpath, "--embed", "--headless", "test.prompt" }
  self.channel = vim.fn.jobstart(command, { rpc = true, cwd = self.project, env = environment })
end

function Editor:open_with_server(text, options)
  self:open(text, options)
  self:wait_for_server()
end

function Editor:wait_for_server()
  self:wait_for("#vim.lsp.get_clients({ name = 'promptls', bufnr = 0 })", 1)
end

function Editor:close()
  if self.channel then
    vim.rpcnotify(self.channel, "nvim_input", "<C-\\><C-n>:qall!<CR>")
    vim.fn.jobwait({ self.channel }, 2000)
    vim.fn.jobstop(self.channel)
  end
  vim.fn.delete(self.folder, "rf")
end

function Editor:type(keys)
  vim.rpcrequest(self.channel, "nvim_input", keys)
end

function Editor:evaluate(expression)
  -- A child that waits for a key answers nothing else, and the tests would hang.
  local is_ready = vim.wait(TIMEOUT_MILLISECONDS, function()
    return not vim.rpcrequest(self.channel, "nvim_get_mode").blocking
  end, 10)
  assert(is_ready, "Neovim is waiting for a key")
  return vim.rpcrequest(self.channel, "nvim_exec_lua", "return " .. expression, {})
end

function Editor:screen()
  return self:evaluate([[(function()
    vim.cmd.redraw()
    local rows = {}
    for row = 1, vim.o.lines do
      local cells = {}
      for column = 1, vim.o.columns do
        cells[column] = vim.fn.screenstring(row, column)
      end
      rows[row] = table.concat(cells):gsub("%s+$", "")
    end
    return (table.concat(rows, "\n"):gsub("\n~", ""))
  end)()]])
end

function Editor:wait_until(condition, describe)
  local deadline = vim.uv.hrtime() + TIMEOUT_MILLISECONDS * 1e6
  while not condition() do
    if vim.uv.hrtime() > deadline then
      error(("%s\n%s\n%s"):format(describe(), self:screen(), self:evaluate("vim.fn.execute('messages')")), 3)
    end
    vim.wait(20)
  end
end

function Editor:wait_for(expression, expected)
  local actual
  self:wait_until(function()
    actual = self:evaluate(expression)
    return vim.deep_equal(actual, expected)
  end, function()
    return ("%s\nexpected %s\ngot %s"):format(expression, vim.inspect(expected), vim.inspect(actual))
  end)
end

function Editor:wait_for_text(text)
  self:wait_for("vim.api.nvim_buf_get_lines(0, 0, -1, true)", vim.split(text, "\n"))
end

function Editor:wait_to_see(text)
  self:wait_until(function()
    return self:screen():find(text, 1, true)
  end, function()
    return "never saw: " .. text
  end)
end

function Editor:wait_to_lose(text)
  self:wait_until(function()
    return not self:screen():find(text, 1, true)
  end, function()
    return "still shown: " .. text
  end)
end

function Editor:wait_for_message(text)
  self:wait_for(("vim.fn.execute('messages'):find(%q, 1, true) ~= nil"):format(text), true)
end

---Picks the first item whose label holds `text` from the next menu.
function Editor:choose_next(text)
  self:evaluate(([[rawset(vim.ui, "select", function(items, options, on_choice)
    on_choice(vim.iter(items):find(function(item)
      return options.format_item(item):find(%q, 1, true) ~= nil
    end))
  end) and true]]):format(text))
end

function Editor:expect_no_errors()
  if self.channel then
    local messages = self:evaluate("vim.fn.execute('messages')")
    assert(not messages:find("stack traceback") and not messages:find("deprecated"), messages)
  end
end

return Editor
