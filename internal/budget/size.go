package budget

import "reflect"

// SizeOf is about how much memory a tree of plain values takes. It counts what is shared each time.
func SizeOf(value any) int64 { return sizeBehind(reflect.ValueOf(&value).Elem()) }

// sizeBehind counts what a value refers to, and not the value itself.
func sizeBehind(value reflect.Value) (bytes int64) {
	switch value.Kind() {
	case reflect.String:
		return int64(value.Len())
	case reflect.Pointer, reflect.Interface:
		if !value.IsNil() {
			return sizeWith(value.Elem())
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return int64(value.Len())
		}
		for i := range value.Len() {
			bytes += sizeWith(value.Index(i))
		}
	case reflect.Map:
		for key, item := range value.Seq2() {
			bytes += sizeWith(key) + sizeWith(item)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			bytes += sizeBehind(value.Field(i))
		}
	}
	return bytes
}

func sizeWith(value reflect.Value) int64 { return int64(value.Type().Size()) + sizeBehind(value) }
