//go:build unix

package tree

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters to root, as in a container that has a user's checkout mounted. Others may not, and need not.
func keepOwner(file *os.File, original fs.FileInfo) {
	if stat, known := original.Sys().(*syscall.Stat_t); known {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
