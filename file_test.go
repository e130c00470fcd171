package mixden_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/store/storetest"
	"github.com/mixden/mixden/table"
)

// The files in testdata must never be made again: they stand for those that users have.
func TestEveryFormatStillOpens(t *testing.T) {
	for _, name := range []string{"v1-default", "v1-options", "v1-bayes", "v1-part", "v2-default", "v2-count"} {
		model, want := ok(mixden.Load("testdata/"+name+".mixden")), ok(table.ReadFile("testdata/"+name+".csv"))
		pred := ok(model.Predict(t.Context(), ok(model.ReadOptions().ReadFile("testdata/questions.csv"))))
		for row := range pred.Len() {
			for i, target := range model.Targets() {
				d := pred.Joint(row).Marginal(i)
				for column, got := range map[string]float64{"_mean": d.Mean(), "_sd": d.StdDev(), "_model_sd": d.ModelSD()} {
					about(t, name+": "+target+column, got, values(want, target+column)[row], 1e-3*d.StdDev())
				}
			}
			about(t, name+": novelty", pred.Novelty(row), values(want, "novelty")[row], 1e-3)
		}
	}
}

func TestADamagedFileIsRefused(t *testing.T) {
	file := saved(fit(t, generate("x y", 30, 1, line), quick()))
	for i := range file {
		altered := bytes.Clone(file)
		altered[i] ^= 1
		if _, err := mixden.Read(bytes.NewReader(altered)); err == nil {
			t.Fatalf("read a file with byte %d altered: %q", i, altered[max(i-20, 0):i+1])
		}
		if _, err := mixden.Read(bytes.NewReader(file[:i])); err == nil {
			t.Fatalf("read a file cut to %d bytes", i)
		}
	}
	for reason, bad := range map[string][]byte{
		"not a mixden model": []byte("x,y\n1,2\n3,4\n"),
		"upgrade mixden":     bytes.Replace(file, []byte(`"version":"2"`), []byte(`"version":"9"`), 1),
		"the limit is":       append(binary.LittleEndian.AppendUint64(nil, 1<<30), '{'),
	} {
		_, err := mixden.Read(bytes.NewReader(bad))
		refused(t, err, reason)
	}
}

// use asks whatever file holds every kind of question, if it can be read at all.
func use(t *testing.T, file []byte, questions *table.Table) {
	model, err := mixden.Read(bytes.NewReader(file))
	if err != nil {
		return
	}
	model.Info()
	if pred, err := model.Predict(t.Context(), questions); err == nil {
		pred.At(0).Quantile(0.9)
		pred.At(pred.Len() - 1).StdDev()
	}
	_, _ = model.Evaluate(t.Context(), questions.Take([]int{0}))
}

func FuzzRead(f *testing.F) {
	questions := ok(table.ReadFile("testdata/questions.csv"))
	f.Add(ok(os.ReadFile("testdata/v1-bayes.mixden")))
	f.Add(ok(os.ReadFile("testdata/v2-count.mixden")))
	f.Add([]byte("\x02\x00\x00\x00\x00\x00\x00\x00{}"))
	f.Fuzz(func(t *testing.T, file []byte) { use(t, file, questions) })
}

// FuzzDescription alters the description behind the checksum's back.
func FuzzDescription(f *testing.F) {
	questions, seal := ok(
		table.ReadFile("testdata/questions.csv"),
	), storetest.Seed(
		f,
		ok(os.ReadFile("testdata/v1-options.mixden")),
	)
	f.Fuzz(func(t *testing.T, description string) { use(t, seal(description), questions) })
}
