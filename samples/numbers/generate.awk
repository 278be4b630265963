# Writes a training and a test set of numbers (.digits) and their German names (.de) into the
# current folder. No number is in both, and those in the variable `unseen` are in neither.

function below100(n) {
  if (n < 20) return small[n]
  return (n % 10 ? small[n % 10] "und" : "") tens[int(n / 10)]
}

function below1000(n) {
  return (n >= 100 ? small[int(n / 100)] "hundert" : "") below100(n % 100)
}

function german(n) {
  return (n >= 1000 ? below1000(int(n / 1000)) "tausend" : "") below1000(n % 1000) \
    (n % 100 == 1 ? "s" : "")
}

# The generator of Park and Miller, as rand() differs from one awk to the next.
function random(limit) {
  state = state * 48271 % 2147483647
  return state % limit
}

function write(set, count,    n) {
  while (count > 0) {
    n = 1 + random(10 ^ (3 + random(4)) - 1)
    if (n in taken) continue
    taken[n]
    print n > (set ".digits")
    print german(n) > (set ".de")
    count--
  }
}

BEGIN {
  split("ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn " \
        "fünfzehn sechzehn siebzehn achtzehn neunzehn", small)
  split("zehn zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", tens)
  for (i = split(unseen, numbers); i > 0; i--) taken[numbers[i]]
  state = 1
  write("test", 200)
  write("train", 20000)
}
