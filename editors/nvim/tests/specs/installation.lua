-- How the plugin is loaded, how it finds a server, and what it says when it cannot.
local server = vim.fn.exepath("promptls")

---A copy of the plugin with no clone around it, and so no .venv.
local function copy_plugin(editor)
  local copy = editor.folder .. "/plugin-copy"
  assert(vim.system({ "cp", "-R", editor.plugin, copy }):wait().code == 0)
  return copy
end

local function write_script(editor, name, text)
  local path = editor:write(name, text)
  vim.fn.setfperm(path, "rwx------")
  return vim.fs.dirname(path)
end

local function expect_health(editor, expected_lines)
  editor:type(":checkhealth promptls<CR>")
  for _, text in ipairs(expected_lines) do
    editor:wait_for(("vim.fn.join(vim.fn.getline(1, '$')):find(%q, 1, true) ~= nil"):format(text), true)
  end
end

return function(test)
  test("the repository's root works as a plugin, with help and health", function(editor)
    editor:open_with_server("😀", { runtime = editor.repository })
    editor:type(":help :PromptlsPreview<CR>")
    editor:wait_for("vim.fn.expand('%:t')", "promptls.txt")
    expect_health(editor, { "OK promptls ", "Running for 1 buffer" })
  end)

  test("the plugin can be added after the file was opened", function(editor)
    editor:open("😀", { runtime = editor.folder })
    vim.fn.mkdir(editor.folder .. "/pack/test/opt", "p")
    vim.uv.fs_symlink(editor.repository, editor.folder .. "/pack/test/opt/promptls")
    editor:type(":set packpath+=" .. editor.folder .. " | packadd promptls<CR>")
    editor:wait_for_server()
  end)

  test("health says why each candidate failed, and nothing in the project runs", function(editor)
    local leave_trace = ("#!/bin/sh\n: > '%s/ran'"):format(editor.project)
    write_script(editor, "promptls", leave_trace)
    write_script(editor, ".venv/bin/promptls", leave_trace)
    local crashing = write_script(editor, "../crashing/promptls", "#!/bin/sh\necho 'No module named lark' >&2; exit 1")
    local orphaned = write_script(editor, "../orphaned/promptls", "#!/no/such/python")
    local path = table.concat({ ".", ".venv/bin", crashing, orphaned }, ":")
    editor:open("😀", { runtime = copy_plugin(editor), path = path })
    editor:wait_for_message("promptls: no server was found")
    editor:type(":PromptlsPreview<CR>")
    editor:wait_for_message("promptls is not running")
    expect_health(editor, {
      "not inside a clone",
      "its PATH entry is relative",
      "No module named lark",
      "crashing/promptls",
      "orphaned/promptls",
      "ERROR No server was found",
    })
    assert(not vim.uv.fs_stat(editor.project .. "/ran"))
  end)

  test("a server that is installed later is found by :edit", function(editor)
    editor:open("😀", { runtime = copy_plugin(editor), path = editor.folder })
    editor:wait_for_message("promptls: no server was found")
    vim.uv.fs_symlink(server, editor.folder .. "/promptls")
    editor:type(":edit<CR>")
    editor:wait_for_server()
    expect_health(editor, { "from PATH" })
  end)

  test("the user's cmd is used", function(editor)
    local init = ("vim.lsp.config('promptls', { cmd = { %q, 'serve' } })"):format(server)
    editor:open_with_server("😀", { runtime = copy_plugin(editor), path = editor.folder, init = init })
    expect_health(editor, { "OK Your cmd setting" })
  end)

  test("a cmd that cannot run gives a message", function(editor)
    editor:open("😀", { init = "vim.lsp.config('promptls', { cmd = { '/no/such/promptls' } })" })
    editor:wait_for_message("your cmd setting cannot run")
    expect_health(editor, { "/no/such/promptls is not executable" })
  end)

  test("the project's root comes from the markers, or from the user's root_dir", function(editor)
    editor:open_with_server("😀")
    editor:wait_for("vim.fs.basename(vim.lsp.get_clients()[1].root_dir)", "project")
    editor:close()
    editor:open_with_server("😀", { init = ("vim.lsp.config('promptls', { root_dir = %q })"):format(editor.folder) })
    editor:wait_for("vim.lsp.get_clients()[1].root_dir", editor.folder)
  end)

  test("a Neovim that is too old gets a message", function(editor)
    local pretend_old = "vim.fn.has = function(name) return name == 'nvim-0.11' and 0 or vim.call('has', name) end"
    editor:open("😀", { init = pretend_old })
    editor:wait_for_message("promptls needs Neovim 0.11 or newer")
  end)

  -- doc/tags is committed because plugin managers build it only for a repository's root.
  test("the help tags are up to date", function(editor)
    local copy = copy_plugin(editor)
    vim.cmd.helptags(copy .. "/doc")
    local is_current = vim.deep_equal(vim.fn.readfile(copy .. "/doc/tags"), vim.fn.readfile(editor.plugin .. "/doc/tags"))
    assert(is_current, "run :helptags editors/nvim/doc")
  end)
end
