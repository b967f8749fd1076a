package plugins

import (
	"errors"
	"syscall"
)

// These only let the package compile: startChild refuses to run on Windows.

func ownGroup() *syscall.SysProcAttr       { return nil }
func killGroup(int)                        {}
func readNow(uintptr, []byte) (int, error) { return 0, errors.ErrUnsupported }
