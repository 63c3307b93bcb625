package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"linkgraph/testdata/tooltest"
)

// editorExamples returns the code blocks of one language from the page on editors.
func editorExamples(t *testing.T, language string) []string {
	page, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// editorDemo is a configured copy of the demo project, which has one finding.
type editorDemo struct {
	t          *testing.T
	dir, state string
}

const demoCulprit = "ggml/cuda/CMakeLists.txt"

func newEditorDemo(t *testing.T) editorDemo {
	if hasDriver() {
		t.Skip("the demo links where the CUDA driver is installed")
	}
	d := editorDemo{t, filepath.Join(t.TempDir(), "mon projét"), t.TempDir()}
	if err := os.CopyFS(d.dir, os.DirFS("../../testdata/demo")); err != nil {
		t.Fatal(err)
	}
	d.write(".git/HEAD", "")
	if output, err := d.run("cmake", "-B", "build"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return d
}

func (d editorDemo) read(name string) string {
	text, err := os.ReadFile(filepath.Join(d.dir, name))
	if err != nil {
		d.t.Fatal(err)
	}
	return string(text)
}

func (d editorDemo) write(name, text string) {
	path := filepath.Join(d.dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		d.t.Fatal(err)
	}
}

func (d editorDemo) run(program string, args ...string) (string, error) {
	tooltest.Need(d.t, program)
	ctx, cancel := context.WithTimeout(d.t.Context(), 10*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.WaitDelay = d.dir, time.Minute
	command.Env = command.Environ()
	for _, kind := range []string{"CACHE", "CONFIG", "DATA", "STATE"} {
		command.Env = append(command.Env, "XDG_"+kind+"_HOME="+d.state)
	}
	output, err := command.CombinedOutput()
	return string(output), err
}

// neovimSession does what a user would, and quits with a failure if a step never comes about.
const neovimSession = `
local function await(what, done)
  assert(vim.wait(180000, done, 100), 'gave up waiting for ' .. what)
end

local ok, failure = pcall(function()
  vim.cmd('edit ` + demoCulprit + `')
  await('the diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  assert(found.code == 'needed-not-found', vim.inspect(found))
  assert(vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) == 'PRIVATE', vim.inspect(found))
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })

  local asking, picked = false, false
  vim.ui.select = function(items, options, choose)
    asking = false
    picked = options.format_item(items[1]):find('(verified)', 1, true) ~= nil
    choose(picked and items[1] or nil)
  end
  await('a verified fix', function()
    if not picked and not asking then
      asking = true
      vim.lsp.buf.code_action()
    end
    return picked
  end)
  await('the edit', function() return vim.bo.modified end)
  vim.cmd('write')
  -- What is left is a note that the driver must come from the host, and word that nothing is compiled.
  await('the diagnostic to clear', function()
    local codes = vim.tbl_map(function(left) return left.code end, vim.diagnostic.get())
    table.sort(codes)
    return table.concat(codes, ' ') == 'host-driver not-judged'
  end)
end)
if not ok then io.stderr:write(failure, '\n') end
vim.cmd(ok and 'qall!' or 'cquit')
`

func TestNeovim(t *testing.T) {
	t.Parallel()
	d := newEditorDemo(t)
	onDisk := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	text := strings.Replace(d.read(demoCulprit), " PRIVATE", " #[[é😀]] PRIVATE", 1)
	d.write(demoCulprit, onDisk(text))
	setUps := editorExamples(t, "lua")
	d.write("init.lua", "if vim.fn.has('nvim-0.11') == 1 then\n"+setUps[0]+"else\n"+setUps[1]+"end\n")
	d.write("session.lua", neovimSession)
	if output, err := d.run("nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile session.lua"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	want := onDisk(text + "target_link_libraries(ggml-cuda INTERFACE $<LINK_ONLY:CUDA::cuda_driver>)\n")
	if got := d.read(demoCulprit); got != want {
		t.Errorf("Neovim saved\n%q\nwant\n%q", got, want)
	}
}

func TestProblemMatcher(t *testing.T) {
	t.Parallel()
	var config struct {
		Tasks []struct {
			Command        string
			Args           []string
			ProblemMatcher struct {
				Pattern struct {
					Regexp                                      string
					File, Line, Column, Severity, Message, Code int
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(editorExamples(t, "json")[0]), &config); err != nil {
		t.Fatal(err)
	}
	d, task := newEditorDemo(t), config.Tasks[0]
	output, _ := d.run(task.Command, task.Args...)
	pattern := task.ProblemMatcher.Pattern
	matches := regexp.MustCompile("(?m)"+pattern.Regexp).FindAllStringSubmatch(output, -1)
	if len(matches) != 1 {
		t.Fatalf("%d lines match in:\n%s", len(matches), output)
	}
	match := matches[0]
	rebuilt := demoCulprit + ":" + match[pattern.Line] + ":" + match[pattern.Column] + ": " + match[pattern.Severity] + ": " + match[pattern.Message] + " [needed-not-found]"
	if match[0] != rebuilt || match[pattern.File] != demoCulprit || match[pattern.Code] != "needed-not-found" {
		t.Errorf("the groups are %q", match)
	}
}
