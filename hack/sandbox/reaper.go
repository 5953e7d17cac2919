package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// reaper ends the sandbox's programs and removes its files even if this process is killed outright.
// It is a shell that waits for a pipe from us to close.
type reaper struct {
	dir     string
	command *exec.Cmd
	// pipe is the shell's standard input.
	pipe io.Closer
}

const reaperScript = `cat >/dev/null; kill -9 $(cat "$1/pids") 2>/dev/null && sleep 1; rm -rf "$1"`

func startReaper(dir string) (*reaper, error) {
	command := exec.Command("sh", "-c", reaperScript, "reaper", dir)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not reach it.
	pipe, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &reaper{dir: dir, command: command, pipe: pipe}, command.Start()
}

// guard returns a script that records its process ID for the reaper, and then becomes program.
// That stays on loopback, and so has no use for a proxy.
func (r *reaper) guard(program string) (string, error) {
	script := filepath.Join(r.dir, "run-"+filepath.Base(program))
	pids := filepath.Join(r.dir, "pids")
	const form = "#!/bin/sh\necho $$ >>%s\nunset HTTP_PROXY HTTPS_PROXY http_proxy https_proxy\nexec %s \"$@\"\n"
	text := fmt.Sprintf(form, shellQuote(pids), shellQuote(program))
	return script, os.WriteFile(script, []byte(text), 0o755)
}

// forget drops the IDs of programs that have ended, as the system may give them out again.
func (r *reaper) forget() error { return os.WriteFile(filepath.Join(r.dir, "pids"), nil, 0o644) }

func (r *reaper) release() error {
	if err := r.pipe.Close(); err != nil {
		return err
	}
	return r.command.Wait()
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
