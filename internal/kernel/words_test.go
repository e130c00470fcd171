package kernel

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// GNU's disassembler must read each WORD of the arm64 assembly as its comment says.
func TestArmEncodingsMatchTheirMnemonics(t *testing.T) {
	objdump, err := exec.LookPath("aarch64-linux-gnu-objdump")
	if err != nil {
		t.Skip("needs Debian's binutils-aarch64-linux-gnu")
	}
	words := regexp.MustCompile(`WORD \$0x(\w{8}) // (.*)`)
	var code []byte
	var want []string
	for _, name := range []string{"vector_arm64.s", "matrix_arm64.s"} {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range words.FindAllStringSubmatch(string(text), -1) {
			bits, _ := strconv.ParseUint(word[1], 16, 32)
			code = binary.LittleEndian.AppendUint32(code, uint32(bits))
			want = append(want, word[2])
		}
	}
	file := filepath.Join(t.TempDir(), "words")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command(objdump, "-D", "-b", "binary", "-m", "aarch64", "-M", "no-aliases", file).Output()
	got := regexp.MustCompile(`:\t\w{8} \t(.*)`).FindAllStringSubmatch(string(listing), -1)
	if err != nil || len(got) != len(want) || len(want) == 0 {
		t.Fatalf("disassembled %d of %d words: %v", len(got), len(want), err)
	}
	for i := range want {
		if text := strings.Join(strings.Fields(got[i][1]), " "); text != want[i] {
			t.Fatalf("%q is encoded as %q", want[i], text)
		}
	}
}
