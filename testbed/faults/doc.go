// Package faults holds only tests: that moving a block on real containers loses
// nothing, whatever dies and whenever. Start with TestFaults.
//
// The containers run trapagent, which can hold a move at a chosen call or byte.
// A round holds one move at each point of points_test.go, lets one of the deaths
// of deaths_test.go strike them all, and audits every block.
package faults
