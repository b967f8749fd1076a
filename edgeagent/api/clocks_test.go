package api

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func holdsTime(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Pointer, reflect.Map:
		return holdsTime(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() && holdsTime(field.Type) {
				return true
			}
		}
	}
	return t == reflect.TypeFor[time.Time]()
}

// The hosts' clocks need not agree, as long as only durations pass between them.
func TestNoCallCarriesATimeOfDay(t *testing.T) {
	assert.True(t, holdsTime(reflect.TypeFor[struct{ Batches []struct{ At time.Time } }]()))
	for method := range reflect.TypeFor[*Client]().Methods() {
		for in := range method.Type.Ins() {
			assert.False(t, holdsTime(in), method.Name)
		}
		for out := range method.Type.Outs() {
			assert.False(t, holdsTime(out), method.Name)
		}
	}
}
