package plugins

import "syscall"

// dieWithParent covers the case of the watchdog being killed along with the host.
func dieWithParent(attr *syscall.SysProcAttr) *syscall.SysProcAttr {
	attr.Pdeathsig = syscall.SIGKILL
	return attr
}

// thisProgram stays the running binary even if a new one is installed over it.
func thisProgram() (string, error) { return "/proc/self/exe", nil }
