package figures

import (
	"slices"

	"analyst/internal/check/prose"
)

// The words that call for a formula. A long list has a line or more for each language.
var (
	totalCue = prose.NewCue(`total* subtotal* sum all overall altogether together combined between_them
			both across whole
		gesamt* insgesamt *summe zusammen alle* beide*
		ensemble tous toutes cumul* somme
		todos todas conjunto suma juntos
		合 计 計`)
	runningCue = prose.NewCue(`cumul* running to_date ytd so_far kumul* acumul*`)
	meanCue    = prose.NewCue(`averag* avg mean per monthly weekly daily a_day a_month a_week
		*schnitt* ø pro
		moyen* par
		promedio medi*`)
	averageCue = slices.Concat(meanCue, prose.NewCue(`each aov arpu je tag* panier por`))
	perDayCue  = prose.NewCue(`day daily tag* *tag jour* quotidien* dia diari*`)
	changeCue  = prose.NewCue(`chang* grow* grew differ* gap delta δ varia* vs versus against compar* than
			mom yoy qoq wow swing spread ahead behind lead* led short* miss* beat* exceed*
			above below over under apart separat*
			gain* lost los* add* increas* decreas* up down rose rise* fell fall* drop* declin*
			more less fewer higher lower extra
		*anderung* *wachs* abstand abweich* gegenuber vergleich* vormonat zum vor hinter uber unter plus minus
			mehr weniger stieg* sank* *ruckgang* anstieg zunahme fehl* vorsprung schrumpf* legte* verlor*
		evolution croissance ecart* rapport hausse baisse* recul* progress* moins devant derriere avance
			manque* depass* gagn* perd* separ*
		crecim* cambio diferencia frente mas menos caida cayo descenso aument* subi* baj*`)
	timesCue = prose.NewCue(`x times fold ratio multiple *fach* mal fois veces`)
	restCue  = prose.NewCue(`other* rest remain* else outside
		ubrige* andere* sonstige* restlich*
		autre* reste restant*
		otro* otra* resto demas`)
	rankCue = prose.NewCue(`top first best largest biggest leading highest
		*sten *ßten
		premier* meilleur* principa*
		primer* mejores mayores`)
	bottomCue = prose.NewCue(`bottom last worst smallest lowest weakest schwachst* letzte* dernier* ultim* peores`)
	noneCue   = prose.NewCue(`no none zero without never null missing kein* ohne aucun* sans sin ningun*`)
)

// The words that tie a figure to a label, or set it apart.
var (
	// ownerCue leads from a figure to whose it is, as in "$500 in May".
	ownerCue = prose.NewCue(`in for at by from on of per im fur bei am von aus en pour au a de du chez para del`)
	articles = prose.NewCue(`the a an der die das dem den le la les l el los las`)
	// rivalCue leads to what something is compared with.
	rivalCue = prose.NewCue(`than vs versus against compared ahead behind over above below since after before x times
		als gegenuber vergleich zum vor hinter uber unter seit nach
		que contre rapport devant derriere sur depuis apres
		frente`)
	// anotherCue brings in a figure of some other row than the one that was named.
	anotherCue = prose.NewCue(`against compared vs versus than next followed then second third runner
			other* rest remaining else previous prior earlier lowest highest least most rang* between
			while whereas but ahead behind
		gegenuber nach zuvor vormonat ubrige* andere* wahrend
		contre autre* suivi* precedent* tandis
		frente resto`)
	joinCue = prose.NewCue(`and or und oder et ou y e`)
	// limitCue stands before a threshold, and limitAfterCue after one.
	limitCue = prose.NewCue(`than least most over under above below beat beats exceed exceeds exceeded exceeding
			within up_to minimum maximum threshold limit exactly between
			last past next previous prior first trailing preceding
		uber unter als mindestens hochstens letzten
		plus_de moins_de moins derniers
		mas_de menos_de ultimos`)
	limitAfterCue = prose.NewCue(`or_more or_less or_fewer or_higher or_lower or_above or_below or_later or_older
		and_above and_over star*`)
	timeUnits = prose.NewCue(`second* minute* hour* day* week* month* quarter* year* full calendar complete
		*tag *tage *tagen woche* monat* jahr*
		jour* semaine* mois ans
		dia dias semana* mes meses anos`)
)
