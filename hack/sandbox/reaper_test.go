package sandbox

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Closing the pipe is what the kernel does for a process that is killed.
func TestReaperEndsWhatIsLeft(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's a sandbox")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	r, err := startReaper(dir)
	if err != nil {
		t.Fatal(err)
	}
	guarded, err := r.guard("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	program := exec.Command(guarded, "-c", "echo started; exec sleep 60")
	output, err := program.StdoutPipe()
	if err := errors.Join(err, program.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Errorf("the program did not start: %v", err)
	}
	if err := r.release(); err != nil {
		t.Fatal(err)
	}
	if err := program.Wait(); err == nil {
		t.Error("the program ran to its end")
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the directory is still there: %v", err)
	}
}
