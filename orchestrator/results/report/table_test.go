package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExportsKeepNamesAsText(t *testing.T) {
	awkward := table{
		Header: []string{"Policy", "Unused", "Time (µs)"}, Names: 2, Caption: "* 95% sure",
		Rows: [][]string{
			{"[a](http://b) <i>|`c`\n# $d_e$", "", "−1 ± 2*"},
			{`\input{f} & 100% ^~ --g`, "", "=1+1"},
		},
	}.trimmed()
	assert.Equal(t, "| Policy | Time (µs) |\n| --- | ---: |\n"+
		"| \\[a\\](http\\://b) \\<i\\>\\|\\`c\\` \\# \\$d\\_e\\$ | −1 ± 2\\* |\n"+
		`| \\input{f} \& 100% ^\~ --g | =1+1 |`+"\n\n\\* 95% sure\n", awkward.markdown())
	assert.Equal(t, `\begin{tabular}{lr}
\hline
Policy & Time ($\mu$s) \\
\hline
{[}a](http://b) \textless{}i\textgreater{}\textbar{}\textasciigrave{}c\textasciigrave{} \# \$d\_e\$ & $-$1 $\pm$ 2{*} \\
\textbackslash{}input\{f\} \& 100\% \textasciicircum{}\textasciitilde{} -{}-{}g & =1+1 \\
\hline
\end{tabular}

{\footnotesize {*} 95\% sure\par}
`, awkward.latex())
}

func TestNumbersHaveThreeDigitsAndNoFalseSign(t *testing.T) {
	for value, want := range map[float64]string{0: "0", 0.01234: "0.0123", 9.996: "10.0", 36.34: "36.3", 3536.2: "3,536", -0.5: "−0.500"} {
		assert.Equal(t, want, amount(value))
	}
	assert.Equal(t, []string{"0.0%", "0.0%", "+0.1%", "−2.0%"}, []string{signed(-0.0001), signed(0.0001), signed(0.001), signed(-0.02)})
}
