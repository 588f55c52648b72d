package yolo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A model without names that has COCO's number of classes is taken for a COCO model.
const cocoClasses, cocoApple = 80, 47

// ErrNoFruitClass says that the classes which are fruit must be chosen.
var ErrNoFruitClass = errors.New("it is not clear which classes are fruit")

var (
	// quotedName matches a string in Python's repr, or in JSON, and the colon that would make it a key.
	quotedName = regexp.MustCompile(`(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")(\s*:)?`)
	// kindOfApple matches "Apples" and "green_apple", but not "pineapple" or "apple leaf".
	kindOfApple = regexp.MustCompile(`(?i)(^|[^a-z])apples?$`)
)

// classNames reads the names that YOLO's exporters write, as a list or as a dictionary by class number.
func classNames(text string) []string {
	var names []string
	for _, match := range quotedName.FindAllStringSubmatch(text, -1) {
		if match[3] == "" {
			names = append(names, match[1]+match[2])
		}
	}
	return names
}

// chooseClasses returns the classes that are fruit, or nil for all of an unknown number. Count is the number of score
// columns, or 0 if the output does not show it.
func chooseClasses(choice string, names []string, count int) ([]int, error) {
	if len(names) > 0 && (count == 0 || len(names) < count) {
		count = len(names) // a model of masks or poses has further columns
	}
	var all []int
	for class := range count {
		all = append(all, class)
	}
	known := "the model does not name its classes"
	if count > 0 {
		known = fmt.Sprintf("the model has classes 0 to %d", count-1)
	}
	if names = names[:min(len(names), count)]; len(names) > 0 {
		known += fmt.Sprintf(" (%.200q)", strings.Join(names, ", "))
	}
	if choice == "" {
		apple := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSuffix(name, "s"), "apple") })
		apples := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !kindOfApple.MatchString(name) }))
		switch {
		case count == 1 || count > 0 && apples == count:
			return all, nil
		case apple >= 0 && apples == 1:
			return []int{apple}, nil
		case len(names) == 0 && count == cocoClasses:
			return []int{cocoApple}, nil
		}
		return nil, fmt.Errorf("%w: %s", ErrNoFruitClass, known)
	}
	var chosen []int
	for word := range strings.SplitSeq(choice, ",") {
		word = strings.TrimSpace(word)
		class := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
		if number, err := strconv.Atoi(word); class < 0 && err == nil && (count == 0 || number < count) {
			class = number
		}
		if class < 0 && strings.EqualFold(word, "all") {
			return all, nil
		} else if class < 0 {
			return nil, fmt.Errorf("no class %.50q: %s", word, known)
		}
		chosen = append(chosen, class)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}
