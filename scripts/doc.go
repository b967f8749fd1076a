// Package scripts holds no Go code, only the tests of the set-up script, the
// Makefile and the CI's check for skipped tests. Start reading at setup.sh.
package scripts
