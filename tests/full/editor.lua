-- Uses `caseharden lsp` through Neovim's own client, and prints what it saw as JSON.
local seen = { progress = {} }

local function wait(what, condition)
  assert(vim.wait(170000, condition, 50), 'it never came to: ' .. what)
end

local function open(file)
  vim.cmd.edit(file)
  local buffer = vim.api.nvim_get_current_buf()
  vim.lsp.start({ name = 'caseharden', cmd = { arg[1], 'lsp' }, root_dir = vim.fn.getcwd() })
  wait('attaching', function()
    return #vim.lsp.get_clients({ bufnr = buffer }) > 0
  end)
  return buffer
end

local function choose(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  local is_chosen = false
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      local is_it = not is_chosen and vim.startswith(action.title, title)
      is_chosen = is_chosen or is_it
      return is_it
    end,
  })
end

local function diagnostics(buffer)
  return vim.tbl_map(function(it)
    return { line = it.lnum + 1, message = it.message }
  end, vim.diagnostic.get(buffer))
end

vim.api.nvim_create_autocmd('LspProgress', {
  callback = function(event)
    table.insert(seen.progress, event.data.params.value.kind)
  end,
})

local code = open('main/bank/Account.java')
local tests = open('test/bank/AccountTest.java')
choose(11, 'Amplify this test')
wait('proposals', function()
  return #diagnostics(tests) > 0 and #diagnostics(code) > 0
end)
seen.gaps, seen.proposals = diagnostics(code), diagnostics(tests)

vim.api.nvim_buf_set_lines(tests, 0, 0, false, { '// Not saved yet: é😀' })
choose(11, 'Add the test')
wait('fewer gaps', function()
  return #diagnostics(code) < #seen.gaps
end)
seen.buffer = table.concat(vim.api.nvim_buf_get_lines(tests, 0, -1, false), '\n')

wait('the end of the run', function()
  return seen.progress[#seen.progress] == 'end'
end)
local fees = open('main/bank/Fees.java')
choose(8, 'Generate tests for Fees')
wait('tests for Fees', function()
  return #diagnostics(fees) > 0
end)
seen.generated = diagnostics(fees)
io.stdout:write(vim.json.encode(seen))
