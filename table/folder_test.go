package table

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// folderOf makes the folder d, with files given as their paths and their texts in turn.
func folderOf(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join("d", files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFolders(t *testing.T) {
	const one, two = "x\n1\n", "x\n2\n"
	for _, c := range []struct {
		name, path string
		files      []string
		want       string
	}{
		{
			name: "partitions",
			files: []string{
				"year=2023/city=a%2Fb 5%25/0.csv", one,
				"year=2024/city=__HIVE_DEFAULT_PARTITION__/0.csv.gz", gzipped(two),
				"year=2024/city=c/empty.csv", "",
				"_SUCCESS", "",
				"_temporary/0.csv", one,
			},
			want: "x#1|2 year#2023|2024 city$a/b 5%|",
		},
		{name: "a partition in the file", files: []string{"x=1/0.csv", one, "x=2/0.csv", two}, want: "x#1|2"},
		{name: "a hidden name", files: []string{"_k=a/0.csv", one}, want: "x#1 _k$a"},
		{
			name:  "keys left out",
			files: []string{"0.json", `{"x":1}`, "1.json", `{"y":"a"}`, "2.json", `{"z":3,"x":2}`},
			want:  "x#1||2 y$|a| z#||3",
		},
		{name: "uneven partitions", files: []string{"0.csv", one, "k=a/0.csv", two}, want: `!it has a column "k"`},
		{name: "another folder", files: []string{"0.csv", one, "old/0.csv", two}, want: "!no new partition"},
		{name: "another file", files: []string{"0.csv", one, "notes.md", ""}, want: "!not named as a table"},
		{name: "two formats", files: []string{"0.csv", one, "1.json", "{}"}, want: "!two formats"},
		{name: "nothing", files: []string{"_SUCCESS", ""}, want: "!no table in it"},
		{name: "Delta", files: []string{"0.csv", one, "_delta_log/0.json", ""}, want: "!Delta Lake"},
		{name: "within Delta", path: "k=a", files: []string{"k=a/0.csv", one, "_delta_log/0", ""}, want: "!Delta Lake"},
		{name: "Hudi", files: []string{"0.csv", one, ".hoodie/hoodie.properties", ""}, want: "!Hudi"},
		{name: "a stream", files: []string{"0.csv", one, "_spark_metadata/0", ""}, want: "!Spark stream"},
		{
			name:  "Iceberg",
			path:  "data",
			files: []string{"data/0.csv", one, "metadata/v1.metadata.json", ""},
			want:  "!Iceberg",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			folderOf(t, c.files...)
			path := filepath.Join("d", c.path)
			got := ""
			all, err := ReadFile(path)
			if err == nil {
				checkAgreement(t, Options{}.tables(extent{1, 1, 1}, Options{}.files(path)), all)
				got, err = show(all)
			}
			check(t, got, err, c.want)
		})
	}
}

func TestPartsWithNoHeaderTakeTheModelsNames(t *testing.T) {
	folderOf(t, "shop=a/0.csv", "1,10\n", "shop=b/0.csv", "2,20\n")
	opts := Options{Targets: []string{"column2"}}
	for range 2 {
		all, err := opts.ReadFile("d")
		if err != nil {
			t.Fatal(err)
		}
		got, err := show(all)
		check(t, got, err, "column1#1|2 column2#10|20 shop$a|b")
		if notes := all.Source().Notes; len(notes) != 1 || !strings.Contains(notes[0], "no header") {
			t.Errorf("got the notes %q, want one for all the files", notes)
		}
		for _, c := range all.columns {
			opts.Specs = append(opts.Specs, c.Spec())
		}
	}
}
