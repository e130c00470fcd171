package table

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A partition is a column whose value a folder's name gives, as year=2024 does.
type partition struct{ name, value string }

// A part is one file of a table, with the partitions that it lies in.
type part struct {
	path       string
	partitions []partition
}

// partsOf lists the files of a folder and of its partitions, by name.
func partsOf(folder string) ([]part, error) {
	if format := loggedFormatOf(folder); format != "" {
		return nil, fmt.Errorf("%s belongs to %s, which is unsupported, since only its log says which rows count; "+
			"export the table as plain Parquet", folder, format)
	}
	parts, err := listParts(folder, nil)
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s is a folder with no table in it; name a file", folder)
	}
	for _, p := range parts {
		if partFormat(p.path) != partFormat(parts[0].path) {
			return nil, fmt.Errorf("%s is a folder with files of two formats, %s and %s; name a file, or move one away",
				folder, quote(filepath.Base(parts[0].path)), quote(filepath.Base(p.path)))
		}
	}
	return parts, nil
}

// listParts passes over only what Spark and Hadoop hide, such as _SUCCESS, since anything else may hold rows.
func listParts(folder string, within []partition) ([]part, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var parts []part
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") {
			continue
		}
		more, err := partsAt(filepath.Join(folder, name), within)
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	return parts, nil
}

// partsAt returns the parts that one entry of a folder stands for.
func partsAt(path string, within []partition) ([]part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		p, ok := parsePartition(info.Name())
		if !ok || slices.ContainsFunc(within, func(outer partition) bool { return outer.name == p.name }) {
			return nil, fmt.Errorf("%s is a folder, and no new partition such as year=2024; move it away", path)
		}
		return listParts(path, append(slices.Clip(within), p))
	}
	format := partFormat(path)
	switch {
	case format == "":
		return nil, fmt.Errorf("%s is not named as a table is; name a file, or move it out of its folder", path)
	case info.Size() == 0 && textEncoders[format] != nil:
		return nil, nil // how Spark writes a part with no rows
	}
	return []part{{path, within}}, nil
}

// partFormat returns the format that a file's name stands for, or "" if it stands for none.
func partFormat(path string) string { return formatByExtension(strings.TrimSuffix(path, ".gz")) }

// parsePartition reads a folder's name as Hive writes it.
func parsePartition(folder string) (partition, bool) {
	name, value, ok := strings.Cut(folder, "=")
	if value == "__HIVE_DEFAULT_PARTITION__" {
		value = ""
	}
	return partition{unescape(name), unescape(value)}, ok && name != ""
}

// unescape turns %2F into a slash. As in Hive, a stray % stands for itself.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// loggedFormats keep deleted and unfinished rows in their files. Each is known by the folder of its log.
var loggedFormats = []struct{ log, suffix, name string }{
	{log: "_delta_log", name: "a Delta Lake table"},
	{log: ".hoodie", name: "a Hudi table"},
	{log: "_spark_metadata", name: "the output of a Spark stream (_spark_metadata)"},
	{log: "metadata", suffix: ".metadata.json", name: "an Iceberg table"},
}

// loggedFormatOf names the one of loggedFormats that a folder is, or is a part of.
func loggedFormatOf(folder string) string {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	for _, format := range loggedFormats {
		entries, err := os.ReadDir(filepath.Join(folder, format.log))
		isLog := func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), format.suffix) }
		if err == nil && (format.suffix == "" || slices.ContainsFunc(entries, isLog)) {
			return format.name
		}
	}
	if name := filepath.Base(folder); name == "data" || strings.Contains(name, "=") {
		return loggedFormatOf(filepath.Dir(folder))
	}
	return ""
}

// addPartitions gives a piece a column for each partition that its file does not hold itself.
func (p *piece) addPartitions(partitions []partition) {
	for _, partition := range partitions {
		if slices.ContainsFunc(p.columns, func(d *draft) bool { return d.name == partition.name }) {
			continue
		}
		d := &draft{name: partition.name}
		d.reserve(p.rows)
		value := []byte(partition.value)
		for range p.rows {
			d.addText(value)
		}
		p.columns = append(p.columns, d)
	}
}
