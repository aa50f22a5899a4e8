-- Runs every file in specs/, or the tests whose name holds the first argument: nvim --clean --headless -l run.lua [word]
if vim.fn.has("nvim-0.11") == 0 then
  io.stdout:write("These tests need Neovim 0.11 or newer.\n0 passed, 1 failed\n")
  os.exit(1)
end

local tests_folder = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = tests_folder .. "/?.lua;" .. package.path
local Editor = require("editor")

local passed, failed = 0, 0

local function run(name, body)
  if arg[1] and not name:find(arg[1], 1, true) then
    return
  end
  local editor = Editor.new()
  local succeeded, failure = xpcall(function()
    body(editor)
    editor:expect_no_errors()
  end, debug.traceback)
  if succeeded then
    passed = passed + 1
    io.stdout:write("ok    ", name, "\n")
  else
    failed = failed + 1
    io.stdout:write("FAIL  ", name, "\n", tostring(failure), "\n")
  end
  io.stdout:flush()
  editor:close()
end

for _, file in ipairs(vim.fn.glob(tests_folder .. "/specs/*.lua", false, true)) do
  dofile(file)(run)
end

io.stdout:write(("%d passed, %d failed\n"):format(passed, failed))
os.exit((failed == 0 and passed > 0) and 0 or 1)
