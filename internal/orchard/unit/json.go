package unit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Decode reads a JSON object into a struct, and refuses keys that the struct lacks. A key that ends in a unit may be given
// in another: from_ft for from_m, or bushels for tonnes.
func Decode(data []byte, into any) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(into).Elem()) {
		wanted, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		stem, u := split(wanted)
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if theirs, other := split(key); key == wanted || theirs != stem || !u.Like(other) {
				continue
			} else if given[wanted] != nil {
				return fmt.Errorf("%s is given twice, in different units", wanted)
			} else if err := u.restate(given, key, other, wanted); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	data, err := json.Marshal(given)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func split(key string) (stem string, u Unit) {
	at := strings.LastIndex(key, "_") + 1
	return key[:at], Named(key[at:])
}

// restate moves a number, or a list of them, to the key of this unit.
func (u Unit) restate(object map[string]json.RawMessage, key string, other Unit, wanted string) (err error) {
	text := object[key]
	delete(object, key)
	var list []float64
	if json.Unmarshal(text, &list) == nil {
		for i := range list {
			list[i] = u.From(other, list[i])
		}
		object[wanted], err = json.Marshal(list)
		return err
	}
	var value float64
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	object[wanted], err = json.Marshal(u.From(other, value))
	return err
}
