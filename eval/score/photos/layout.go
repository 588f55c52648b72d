package photos

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// example is the paths of a photo and its labels.
type example struct{ image, labels string }

// list finds the photos in images/, or else those of the first held-out split, as SPLIT/images or images/SPLIT.
func list(folder string) ([]example, error) {
	if _, err := os.ReadDir(folder); err != nil {
		return nil, err
	}
	for _, split := range []string{"", "test", "val", "valid"} {
		for _, layout := range []example{
			{filepath.Join(folder, split, "images"), filepath.Join(folder, split, "labels")},
			{filepath.Join(folder, "images", split), filepath.Join(folder, "labels", split)},
		} {
			if examples := pairUp(layout.image, layout.labels); len(examples) > 0 {
				return examples, nil
			}
		}
	}
	return nil, fmt.Errorf("%s: no photos in images/, nor in a split named test, val or valid", folder)
}

func pairUp(images, labels string) []example {
	var examples []example
	entries, _ := os.ReadDir(images) // most layouts are absent
	for _, entry := range entries {
		name := entry.Name()
		extension := filepath.Ext(name)
		isPhoto := slices.Contains([]string{".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}, strings.ToLower(extension))
		if isPhoto && !strings.HasPrefix(name, ".") {
			examples = append(examples, example{filepath.Join(images, name), filepath.Join(labels, strings.TrimSuffix(name, extension)+".txt")})
		}
	}
	return examples
}
