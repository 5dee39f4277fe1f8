# Draws the README's picture as SVG, from the tables that .ci/figures saves for the matrix. It has a
# row for each kind of data and a column for each kind of work, with adaptive's ratio to the best peer.

BEGIN {
  title["zipfian/100"] = "100 bytes, skewed keys"
  title["series/100"] = "Time series"
  title["uniform/1K"] = "1 KiB"
  title["uniform/mixed"] = "Documents with indexes"
  title["cold uniform/1K"] = "1 KiB, 4× more than memory"
  columns = split("Load Write-heavy Read-heavy Scan-heavy", works)
  LEFT = 200; TOP = 62; COLUMN = 165; ROW = 30; LONGEST_BAR = 115
}

$3 == "adaptive" {
  data = (FILENAME ~ /cold\.txt$/ ? "cold " : "") $1
  if (rows == 0 || order[rows] != data) order[++rows] = data
  ratio[data, $2] = $5
  if ($5 > largest) largest = $5
}

function text(x, y, attributes, words) {
  printf "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, words
}

END {
  width = LEFT + columns * COLUMN
  height = TOP + rows * ROW + 8
  unit = LONGEST_BAR / largest
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", width, height
  printf " viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n", width, height
  print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
  text(8, 22, "", "Tegula's throughput divided by the fastest RocksDB's. At the dashed line they are equal.")
  for (row = 1; row <= rows; row++) text(8, TOP + row * ROW - 11, "", title[order[row]])
  for (column = 1; column <= columns; column++) {
    x = LEFT + (column - 1) * COLUMN
    text(x, TOP - 8, " font-weight=\"bold\"", works[column])
    for (row = 1; row <= rows; row++) {
      value = ratio[order[row], tolower(works[column])]
      if (value == "") continue
      y = TOP + (row - 1) * ROW
      printf "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"20\" fill=\"%s\"/>\n",
        x, y + 5, value * unit, (value < 1 ? "#e69f00" : "#56b4e9")
      text(x + (value < 1 ? 1 : value) * unit + 6, y + 19, "", sprintf(value < 1 ? "%.2f×" : "%.1f×", value))
    }
    printf "<path d=\"M%.1f %dv%d\" stroke=\"#222\" stroke-dasharray=\"3\"/>\n", x + unit, TOP, rows * ROW
  }
  print "</svg>"
}
