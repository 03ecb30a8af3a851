// Sets a `compliance.reports.documents.Document`. The data's strings are only ever shown, never evaluated.
#let data = json(bytes(sys.inputs.data))

#let (ink, muted, rule, navy, gold) = ("#14202f", "#59677a", "#d3d9e2", "#0e1d33", "#b8923f").map(rgb)
#let tones = (neutral: "#39485b", info: "#1d4f9c", good: "#14653f", warn: "#7d4e00", bad: "#ad2119")
#let colour(tone) = rgb(tones.at(tone))
#let series-colours = ("#1d4f9c", "#b8923f", "#14653f", "#7f8b9b", "#ad2119").map(rgb)
#let small(body) = text(size: 0.86em, fill: muted, body)
#let code(body) = text(font: "DejaVu Sans Mono", size: 0.74em, body)
#let label(body) = text(size: 7.5pt, tracking: 0.06em, weight: "semibold", fill: muted, upper(body))
// A half rounds up, as on the page.
#let percent(share) = if share == none [—] else [#calc.round(share * 100 + 1e-7)%]

// Gives a word that is wider than its column somewhere to break.
#let wrapped(words) = {
  show regex("[!-~]{33,}"): long => long.text.clusters().chunks(8).map(part => box(part.join())).join()
  words
}

#let value(it) = if type(it) == str { wrapped(it) } else {
  if it.style == "code" { code(wrapped(it.text)) }
  else if it.style == "absent" { text(style: "italic", fill: muted)[\[#it.text\]] }
  else if it.style == "badge" { text(weight: "semibold", fill: colour(it.tone), it.text) }
  else { wrapped(it.text) }
  if it.note != "" { linebreak(); small(wrapped(it.note)) }
}

#let notice(it, size: 1em) = block(
  width: 100%, inset: (x: 12pt, y: 10pt), breakable: false,
  fill: colour(it.tone).lighten(93%), stroke: (left: 2.5pt + colour(it.tone)),
  {
    text(size: size, weight: "semibold", fill: colour(it.tone), it.title)
    if it.text != "" { block(above: 0.75em, it.text) }
  },
)

#let ruled = table.with(inset: (left: 0pt, right: 8pt, y: 5pt), stroke: (x: none, top: none, bottom: 0.4pt + rule))

#let bars(it) = grid(
  columns: (2fr, auto, 2fr, 2.6em), column-gutter: 8pt, inset: (y: 2.5pt), align: horizon,
  ..it.labels.enumerate().map(((slot, name)) => (
    grid.cell(rowspan: it.series.len(), wrapped(name)),
    it.series.pairs().enumerate().map(((number, (series, values))) => (
      small(series),
      box(width: 100%, fill: rule.lighten(55%), rect(
        width: 100% * if values.at(slot) == none { 0 } else { values.at(slot) },
        height: 7pt, fill: series-colours.at(number),
      )),
      align(right, percent(values.at(slot))),
    )),
    grid.cell(colspan: 4, v(0pt)),
  )).flatten(),
)

#let steps(it) = block(breakable: false, inset: (left: 26pt, top: 8pt), {
  let (height, count) = (64pt, it.labels.len())
  let at(slot, share) = (100% * (slot + 0.5) / count, height * (1 - share))
  box(width: 100%, height: height, {
    for share in (0, 0.5, 1) {
      place(dy: height * (1 - share), line(length: 100%, stroke: 0.4pt + rule))
      place(dx: -26pt, dy: height * (1 - share) - 3pt, small(percent(share)))
    }
    for (number, values) in it.series.values().enumerate() {
      let paint = series-colours.at(number)
      let points = values.enumerate().filter(((_, share)) => share != none).map(point => at(..point))
      for ((x, y), (next-x, next-y)) in points.windows(2) {
        place(line(start: (x, y), end: (next-x, y), stroke: 1.2pt + paint))
        place(line(start: (next-x, y), end: (next-x, next-y), stroke: 1.2pt + paint))
      }
      for (x, y) in points { place(dx: x - 2.2pt, dy: y - 2.2pt, circle(radius: 2.2pt, fill: paint)) }
    }
  })
  let shown = it.labels.chunks(calc.max(1, calc.ceil(count / 5)))
  block(above: 5pt, grid(
    columns: shown.map(group => group.len() * 1fr), align: if count > 5 { left } else { center },
    ..shown.map(group => small(group.first())),
  ))
})

#let tree(nodes) = for node in nodes {
  block(width: 100%, inset: (left: 10pt, y: 2pt), spacing: 9pt, stroke: (left: 1pt + rule), {
    value(node.text)
    if node.note != "" { linebreak(); small(wrapped(node.note)) }
    tree(node.children)
  })
}

#let blocks = (
  paragraph: it => block(value(it.text)),
  bullets: it => list(..it.items.map(value)),
  quote: it => block(width: 100%, inset: (left: 11pt, y: 4pt), stroke: (left: 2pt + gold), value(it.text)),
  notice: notice,
  facts: it => ruled(
    columns: (1fr, 2.3fr), ..it.rows.map(((name, fact)) => (text(fill: muted, name), value(fact))).flatten(),
  ),
  table: it => text(size: 0.93em, ruled(
    columns: if it.widths == () { it.columns.map(_ => 1fr) } else { it.widths.map(share => share * 1fr) },
    table.header(..it.columns.map(label), table.hline(stroke: 0.7pt + navy)),
    ..it.rows.flatten().map(value),
  )),
  chart: it => {
    block(sticky: true, label(it.title))
    if it.shape == "bars" { bars(it) } else { steps(it) }
  },
  tree: it => tree(it.nodes),
)

#set document(title: data.title + " " + data.reference, author: data.issuer)
#set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, lang: "en", region: "gb")
#set par(leading: 0.6em, spacing: 1em)
#set list(spacing: 0.8em, marker: text(fill: muted)[•])
#set heading(numbering: if not data.letter { "1" })
#show heading: set text(size: 12.5pt, weight: "semibold", fill: navy)
#show heading: set block(above: 1.6em, below: 0.8em)
#set page(
  paper: "a4",
  margin: (x: 22mm, top: 30mm, bottom: 26mm),
  header: block(width: 100%, inset: (bottom: 7pt), stroke: (bottom: 1pt + navy), grid(
    columns: (1fr, auto), align: bottom,
    text(weight: "semibold", size: 12pt, fill: navy, data.issuer), code(data.reference),
  )),
  footer: context block(width: 100%, inset: (top: 6pt), stroke: (top: 0.4pt + rule), small(grid(
    columns: (1fr, auto), column-gutter: 10pt,
    code(data.footer), [Page #counter(page).display() of #counter(page).final().first()],
  ))),
)

#block(below: 1.4em, text(size: if data.letter { 15pt } else { 22pt }, weight: "semibold", fill: navy, data.title))
#if data.verdict != none { notice(data.verdict, size: 1.25em) }

#if data.spelled {
  block(small[
    Some characters could not be set in this server's fonts. Each is printed as its Unicode code point, in brackets.
  ])
}

#let closing = ()
#for (section, next) in data.sections.zip(data.sections.slice(1) + (none,)) {
  let body = {
    if section.title != "" { heading(section.title) }
    set text(size: 9.5pt) if section.technical
    for it in section.blocks { blocks.at(it.type)(it) }
  }
  if not section.closing { body; continue }
  closing.push(body)
  if next == none or not next.closing {
    block(width: 100%, above: 2em, breakable: false, closing.join())
    closing = ()
  }
}
