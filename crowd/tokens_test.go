package crowd_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/crowd"
)

func TestTerms(t *testing.T) {
	tokeniser := crowd.NewTokeniser("english, Spam", "")
	for text, want := range map[string]string{
		"The River's rising, isn’t it? SPAM":                    "river rising",
		"#Flood #FLOOD ＃ＦＬＯＯＤ (#flood)":                         "#flood #flood #flood #flood",
		"#caf\u00e9 #cafe\u0301 Straße STRASSE":                 "#café #café strasse strasse",
		"#बाढ़ #น้ำท่วม बारिश":                                  "#बाढ़ #น้ําท่วม बारिश",
		"#flood#dam @Ana_B: c# #1 ana@example.org":              "#flood #dam @ana_b ana example.org",
		"look:https://example.org/a#b www.example.org node.js":  "look node.js",
		"東京地震 洪水":                                               "東京 京地 地震 洪水",
		"bad\xffbytes nul\x00byte " + strings.Repeat("ab", 100): "bad bytes nul byte",
		"@Jo-Ann.B. @42, @ana...rye @bo--jam #dam-burst @. @_":  "@jo-ann.b @42 @ana rye @bo jam #dam burst",
		"":                     "",
		"the and of":           "",
		"😀 👍🏽 ... ___":         "",
		"https://example.org/": "",
	} {
		assert.Equal(t, want, strings.Join(tokeniser.Terms(text), " "), "%q", text)
	}
}

func TestStopWordsAreAChoice(t *testing.T) {
	assert.Equal(t, []string{"the", "hund"}, crowd.NewTokeniser("der die das", "").Terms("the der Hund"))
	assert.Equal(t, []string{"who"}, crowd.NewTokeniser("english", "WHO").Terms("the WHO"))
}

func TestHashtags(t *testing.T) {
	assert.Equal(t, []string{"#dam", "#flood"}, crowd.Hashtags(crowd.Tokeniser{}.Terms("#flood at the #Dam #FLOOD @ana")))
}

func TestStopWordsSuitEachMessage(t *testing.T) {
	auto := crowd.NewTokeniser(crowd.Auto, "")
	for text, want := range map[string]string{
		"Soldiers die in the war":                 "soldiers die war",
		"Thousands die, war spreads":              "thousands die war spreads",
		"LA fire":                                 "fire",
		"Das Auto war kaputt und die Bahn ist da": "auto kaputt bahn",
		"RT Terremoto en el norte de Chile":       "terremoto norte chile",
		"Le train est dans la rivière":            "train rivière",
		"Метеорит упал на город и все":            "метеорит упал",
	} {
		assert.Equal(t, want, strings.Join(auto.Terms(text), " "), "%q", text)
	}
	assert.Equal(t, []string{"the", "hund"}, crowd.NewTokeniser("German, french", "").Terms("the war der Hund avec"))
}

func TestMarkupAndLinksAreNoTerms(t *testing.T) {
	for text, want := range map[string]string{
		`<p>River<br>up <a href="https://social.example/tags/flood" class="mention">#<span>flood</span></a></p>`: "river up #flood",
		"<p>one</p><p>two</p><script>hidden()</script>":                                                          "one two",
		"it&#x27;s &quot;wet&quot; &amp; cold":                                                                   "it wet cold",
		"depth <two metres and >one":                                                                             "depth two metres and one",
		"read example.org/docs/#install":                                                                         "read",
	} {
		assert.Equal(t, want, strings.Join(crowd.Tokeniser{}.Terms(text), " "), "%q", text)
	}
}

func TestHashtagsStayWhole(t *testing.T) {
	for text, want := range map[string]string{
		"#İstanbul #istanbul #col·legi": "#col·legi #istanbul",
		"#צה״ל #ハリー・ポッター":               "#צה״ל #ハリー・ポッター",
		"#" + strings.Repeat("ก", 40):   "#" + strings.Repeat("ก", 40),
		"issue#one #2024 #2024x":        "#2024x",
	} {
		assert.Equal(t, want, strings.Join(crowd.Hashtags(crowd.Tokeniser{}.Terms(text)), " "), "%q", text)
	}
}
