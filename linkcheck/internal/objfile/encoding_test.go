package objfile

import (
	"reflect"
	"sync"
	"testing"
)

// fill gives every exported field a value, so that one which the encoding forgets is noticed.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.String:
		v.SetString("caf\xe9")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetUint(200)
	}
}

func TestAPredictionSurvivesEncoding(t *testing.T) {
	want, symbols := &Module{}, []Symbol{}
	fill(reflect.ValueOf(want).Elem())
	fill(reflect.ValueOf(&symbols).Elem())
	want.SetImports(symbols)
	want.SetExports(symbols)
	got := DecodeModule(want.Encode())
	got.decode()
	got.encoded, got.decodeOnce = nil, sync.Once{}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
