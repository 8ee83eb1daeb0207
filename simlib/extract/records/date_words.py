"""How the languages that forums commonly use write months and times past. All in lower case."""

# English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish, Czech, Turkish, Russian.
# A month may be cut short to three letters or more.
MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari stycznia styczeń ledna ocak января январь",
    "february februar février febrero fevereiro febbraio februari lutego luty února şubat февраля февраль",
    "march märz mrz mars marzo março maart mrt marts marca marzec března mart марта maret",
    "april avril abril aprile kwietnia kwiecień dubna nisan апреля апрель",
    "may mai mayo maio maggio mei maja května mayıs мая май",
    "june juni juin junio junho giugno czerwca czerwiec června haziran июня июнь",
    "july juli juillet julio julho luglio lipca lipiec července temmuz июля июль",
    "august août agosto augustus augusti sierpnia sierpień srpna ağustos августа agustus",
    "september septembre septiembre setembro settembre września wrzesień září eylül сентября сентябрь",
    "october oktober octobre octubre outubro ottobre października październik října ekim октября октябрь",
    "november novembre noviembre novembro listopada listopadu kasım ноября ноябрь",
    "december dezember décembre diciembre dezembro dicembre desember grudnia grudzień prosince aralık декабря декабрь",
)
MONTH_OF = {
    name[:length]: number
    for number, names in reversed(list(enumerate(MONTH_NAMES, 1)))
    for name in names.split()
    for length in range(3, len(name) + 1)
}

MINUTE, HOUR, DAY = 60, 3600, 86400
UNIT_NAMES = {
    1: "s sec secs second seconds sekunde sekunden seconde secondes seconden segundo segundos secondi sekund sekunder"
    " saniye секунд секунды секунду 秒 秒钟 秒鐘 초",
    MINUTE: "m min mins minute minutes minuten minuut minuto minutos minuti minut minuty minuter dakika минут минуты"
    " минуту мин 分 分钟 分鐘 분",
    HOUR: "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur uren godz godzin godziny godzinę"
    " timme timmar timer saat час часа часов ч 小时 小時 時間 钟头 시간",
    DAY: "d day days tag tage tagen jour jours día días dia dias giorno giorni dag dagen dagar dage dzień dni gün день"
    " дня дней д дн 天 日 일",
    7 * DAY: "w wk wks week weeks woche wochen semaine semaines semana semanas settimana settimane weken vecka veckor"
    " tydzień tygodnie tygodni hafta неделю недели недель нед 周 週 星期 週間 주",
    30 * DAY: "mo mos month months monat monate monaten mois mes meses mês mese mesi maand maanden månad månader"
    " miesiąc miesiące miesięcy ay месяц месяца месяцев 月 ヶ月 か月 개월 달",
    365 * DAY: "y yr yrs year years jahr jahre jahren an ans año años ano anos anno anni jaar jaren år rok lata lat yıl"
    " год года лет 年 년",
}
SECONDS_IN = {name: seconds for seconds, names in UNIT_NAMES.items() for name in names.split()}

AGO_BEFORE = "vor|il y a|hace|há|för"
AGO_AFTER = "ago|her|geleden|fa|atrás|temu|sedan|siden|önce|назад"
ONES = ("a", "an", "one", "ein", "eine", "einem", "einer", "un", "une", "una", "uno", "um", "uma", "een", "en", "ett")
COUNTS = {
    **dict.fromkeys(ONES, 1.0),
    **{"a few": 3.0, "few": 3.0, "半": 0.5, "两": 2.0, "兩": 2.0, "几": 3.0, "幾": 3.0},
    **{numeral: float(number) for number, numeral in enumerate("一二三四五六七八九十", 1)},
}
DAY_NAMES = (
    "today|just now|heute|gerade eben|aujourd'hui|aujourd’hui|hoy|hoje|oggi|vandaag|idag|dzisiaj"
    "|bugün|сегодня|今天|今日|刚刚|剛剛|刚才|오늘|방금",
    "yesterday|gestern|hier|ayer|ontem|ieri|gisteren|igår|wczoraj|dün|вчера|昨天|昨日|어제",
    "vorgestern|avant-hier|anteayer|eergisteren|позавчера|前天",
)
DAYS_BACK = {name: days for days, names in enumerate(DAY_NAMES) for name in names.split("|")}
DAYS_BACK |= {"last week": 7, "last month": 30, "last year": 365, "上周": 7, "上个月": 30, "去年": 365}
WEEKDAY_NAMES = (
    *("monday montag lundi lunes maandag", "tuesday dienstag mardi martes dinsdag"),
    *("wednesday mittwoch mercredi miércoles woensdag", "thursday donnerstag jeudi jueves donderdag"),
    *("friday freitag vendredi viernes vrijdag", "saturday samstag samedi sábado zaterdag"),
    "sunday sonntag dimanche domingo zondag",
)
WEEKDAY_OF = {name: number for number, names in enumerate(WEEKDAY_NAMES) for name in names.split()}
