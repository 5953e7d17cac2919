//go:build !unix

package tree

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
