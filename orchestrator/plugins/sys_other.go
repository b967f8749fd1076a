//go:build !linux

package plugins

import (
	"os"
	"syscall"
)

// dieWithParent has no help from the kernel here, so the watchdog stands alone.
func dieWithParent(attr *syscall.SysProcAttr) *syscall.SysProcAttr { return attr }

func thisProgram() (string, error) { return os.Executable() }
