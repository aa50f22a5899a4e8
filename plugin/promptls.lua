-- Plugin managers put only a repository's root on the runtime path. The plugin is in editors/nvim.
local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h") .. "/editors/nvim"
vim.opt.runtimepath:append(plugin)
dofile(plugin .. "/plugin/promptls.lua")
