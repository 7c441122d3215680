// Seeded expressions in the Terraform language. Most are valid, and the rest are wrong in the ways that people are.
// In the grammar, `§name` stands for one of the forms of `name`.

/** The variables that the expressions use. Those with a type have no value, so they are unknown. */
export const UNKNOWN_VARIABLES = {
  s: "string",
  n: "number",
  b: "bool",
  l: "list(string)",
  set: "set(string)",
  m: "map(number)",
  o: "object({ a = string, b = list(number) })",
  t: "tuple([string, number])",
  d: "any",
};

/** The files that the expressions read. */
export const FILES = {
  "a.txt": "héllo\r\n",
  "bom.txt": "\ufeffx",
  "t.tpl": "%{ for k, v in a ~}\n${k}=${v}\n%{ endfor ~}",
  "one.tpl": "${a}",
  "d/b (1).txt": "",
  "d/.hidden": "h",
  "d/e/c.json": "{}",
};

const forms = (text: string) => text.trim().split(/\s*(?:¦|\n)\s*/);
const strings = (...texts: string[]) => texts.map((text) => JSON.stringify(text).replace(/[$%]\{/g, (m) => m[0] + m));
const words = (text: string) => strings(...text.split(" "));

/** Forms that end the recursion. */
const LEAVES: Record<string, string[]> = {
  string: strings(
    ...["", "a", "b", "ab", "a,b,,c", "1", "2.50", "-3", "true", "false", " a b\n", "Hello wORLD-x_y", "a\nb\n", "<&>"],
    ...[
      "e\u0301",
      "\u0301",
      "straße İǆ",
      "👨‍👩‍👧🇩🇪x",
      "～",
      "a\r\n",
      "\t\u00a0z",
      "1e3",
      "0x1",
      "a/b/../c.txt",
      "/",
      "%",
    ],
  ),
  key: words("a b c a b 1"),
  number: forms("0¦1¦2¦3¦-1¦10¦0.5¦0.1¦1.1¦-2.5¦100¦255¦1e21¦1e-7¦9007199254740993¦123456.789¦1000000¦-0"),
  index: forms("0¦0¦1¦1¦2¦3¦-1"),
  bool: forms("true¦false"),
  list: forms(`[]¦["a"]¦["b", "a", "b"]¦[1, 2]¦[3, "a", true]¦["a", null, ""]¦tolist(["a", "b"])¦[[1], [2, 3]]
    toset(["b", "a"])¦[{ a = 1 }, { a = 2 }]¦tolist([10, 9])¦compact([])¦tolist([])¦[true, false]`),
  map: forms(`{}¦{ a = 1 }¦{ a = "x", b = "y" }¦{ b = 1, a = [2] }¦tomap({ a = 1, c = 2 })¦{ a = null }
    tomap({ b = "x" })¦{ a = { b = 1 } }¦{ a = ["x", "y"], b = ["y"] }¦tomap({})`),
  verb: words(
    `%s %v %d %q %5s %-5s| %.1s %#v %t %f %.2f %8.3f %+d %05d %x %#X %b %o %e %.3E %g %.3g %G %08.2f %-6d|
%.3d %[1]v%[1]s a%%%v %6v %z % %.0f %010v %.s %.0g`.replace("\n", " "),
  ).concat(strings("% d", "n:%s")),
  pattern: strings(
    ...["a", "[a-z]+", "(a)(b)?", "(?P<x>\\w)(?P<y>.)?", "^", "a*", "\\s+", "(?i)H", "\\pL", ".", "(", "b|", "\\b"],
    ...["(?s).$", "(?m)^.", "[[:digit:]]", "(?<n>,)", "(?=a)", "\\d{2,}", "(?U)a+", "[^\\x00-\\x7f]"],
  ),
  replacement: words("$1 $0$0 ${1}x $1x $$ $x- ${y} $ - $2"),
  time: words(
    `2024-03-05T15:04:09+05:30 2023-12-31T23:59:59.999Z 2024-02-29T00:00:00-00:30 0001-01-01T12:00:00Z
2023-02-29T00:00:00Z 2024-03-05 2024-03-05t00:00:00z 2024-03-05T24:00:00Z 9999-12-31T23:59:59+00:00`.replace("\n", " "),
  ),
  duration: words("1h -1.5h 90m30s 1ms 0 1d +.5s 5 100000h 1h-1m 1µs 3000000h"),
  layout: strings("YYYY-MM-DD'T'hh:mm:ssZ", "EEE, D MMM YY H:m aa ZZZ", "'o''clock' '' ZZZZZ", "YYY", "'x", "é MMMM"),
  cidr: words(
    `10.0.0.0/16 10.1.2.3/24 128.0.0.0/1 192.168.0.1/32 010.001.0.0/16 fd00:0:0:ab00::/56 8000::/1 2001:DB8::1/120
10.0.0.0 10.0.0.0/33 256.0.0.0/8 10.0.5.0/30 255.255.255.0/24 fd00::1`.replace("\n", " "),
  ),
  bits: forms("0¦1¦2¦4¦8¦16¦40"),
  path: words("a.txt bom.txt d/.hidden ./d/../a.txt missing d d/e/ a.txt/x"),
  glob: words("* ** **/*.txt d/* *.{txt,tpl} ?.t[xp][tl] d/**/* [^a]* d/*(1)* ./d/e/c.json d **.txt [ */"),
  encoding: words("UTF-16LE utf-16be UTF-16 UTF-8 ISO-8859-1 windows-1252 US-ASCII Shift_JIS GBK nope utf8"),
  json: strings('{"b":1,"a":[null,1.50,"\\u00e9"]}', "1e2", " null ", "[1,]", '"x" y', "12345678901234567890.5", ""),
  yaml: strings(
    ...["a: [yes, No, ~, 010, 0o10, 0x1f, 1_000, .5, 1:30, '1', +1, -0x1, 1.]", "- &a {x: 1}\n- *a\n- <<: *a\n  x: 2"],
    ...["a: |\n  1\nb: >-\n  true\nc: |-\n  5", "", "---", "# c", "a: !!str 1\nb: !!int 2", "1: a\ntrue: b", "a: b: c"],
    ...[
      "[2001-12-14, 2001-1-2T3:4:5.6+01:00, 2001-12-14 21:59:43, 2001-13-01]",
      "a: 1\r\na: 2\r\n",
      "~: 1",
      "*x",
      "a:",
    ],
    ...[
      "\ufeffa: .inf",
      "!!binary aGk=",
      "!!float 1",
      "!!set {a}",
      "a:\n  b: [\n 1\n]",
      "<<: [{a: 1}]",
      "a: <<",
      "- &a {1: 1}\n- &b {z: 1}\n- <<: *a\n  <<: *b\n  '1': 2",
      "a: {{ x }}",
    ],
  ),
  csv: strings("a,b\n1,2\n", 'a,b\r\n"x ""y""","1\r\n2"\r\n\r\n,', "a", "", "a,a\n1,2", 'a\nx"y', "a,b\n1", "a\n\n b "),
};

const BRANCHES: Record<string, string[]> = {
  string: forms(`
    "x\${§any}"¦"\${§string}-\${§number}"¦"a:\${§string}"¦"%{ if §bool }y%{ else }\${§string}%{ endif }"
    "%{ for k, v in §collection }\${k}=\${v}, %{~ endfor }"¦"a  \${~ §string ~} b"
    upper(§string)¦lower(§string)¦title(§string)¦chomp(§string)¦trimspace(§string)¦strrev(§string)¦trim(§string, §string)
    trimprefix(§string, §key)¦trimsuffix(§string, §key)¦substr(§string, §index, §index)¦indent(§index, §string)
    join(§string, §list)¦join("-", §list, §list)¦replace(§string, §string, §key)¦replace(§string, "/\${§pattern}/", §replacement)
    format(§verb, §any)¦format(§verb, §number)¦format(§verb, §number)¦format("%s-%v", §list...)¦tostring(§any)
    jsonencode(§any)¦yamlencode(§any)¦yamlencode({ (§string) = §any })¦urlencode(§string)¦urldecode(urlencode(§string))
    base64encode(§string)¦base64decode(§string)¦base64decode(base64encode(§string))¦base64gzip(§string)
    base64gunzip(base64gzip(§string))¦textencodebase64(§string, §encoding)¦urldecode(§string)
    textdecodebase64(textencodebase64(§string, "UTF-16LE"), "UTF-16LE")¦md5(§string)¦sha1(§string)¦sha256(§string)
    sha512(§string)¦base64sha256(§string)¦base64sha512(§string)¦uuidv5("url", §string)¦uuidv5(§string, "a")
    formatdate(§layout, §time)¦timeadd(§time, §duration)¦cidrhost(§cidr, §number)¦cidrnetmask(§cidr)
    cidrsubnet(§cidr, §bits, §bits)¦basename(§string)¦dirname(§string)¦pathexpand(§string)¦basename(abspath(§path))
    file(§path)¦filebase64(§path)¦filemd5(§path)¦filesha1(§path)¦filesha256(§path)¦filesha512(§path)
    filebase64sha256(§path)¦filebase64sha512(§path)¦templatefile("t.tpl", { a = §collection })¦coalesce(§string, §string)
    rsadecrypt(§string, §string)¦substr(bcrypt(§key, 4), 0, 7)`),
  number: forms(`
    (§number + §number)¦(§number - §number)¦(§number * §number)¦(§number / §number)¦(§number % §number)¦(-§number)
    abs(§number)¦ceil(§number)¦floor(§number)¦signum(§number)¦min(§number, §number)¦max(§list...)¦pow(§number, §index)
    log(§index, 2)¦parseint(§string, 16)¦parseint(§key, §number)¦sum(§list)¦sum([§number, §number])¦tonumber(§any)
    length(§collection)¦length(§collection)¦length(§string)¦index(§list, §any)¦timecmp(§time, §time)`),
  bool: forms(`
    (§any == §any)¦(§any != null)¦(§list == §list)¦(§map == §map)¦(§string == §string)¦(§number == §number)
    (§number < §number)¦(§number >= §number)¦(length(§list) > §index)¦(length(§collection) <= §index)
    (§bool && §bool)¦(§bool || §bool)¦(!§bool)¦can(§any)¦contains(§list, §any)¦contains(§list, §key)¦tobool(§any)
    alltrue([§bool, §bool])¦anytrue([§bool, §bool])¦alltrue(§list)¦startswith(§string, §key)¦endswith(§string, §key)
    strcontains(§string, §key)¦issensitive(§any)¦cidrcontains(§cidr, §cidr)¦fileexists(§path)`),
  list: forms(`
    [§any]¦[§any, §any]¦[§string, §string]¦[§number, §number, §number]¦[§map, §map]¦[§list, §list]
    [for v in §collection : v]¦[for k, v in §collection : [k, §any] if §bool]¦[for v in §list : v if v != §any]
    (§any)[*]¦(§list)[*].a¦(§list).*.a¦(§list)[*][0]¦tolist(§list)¦toset(§list)¦tolist([§any, §any])¦toset([§map, §map])
    concat(§list, §list)¦concat(tolist(§list), tolist(§list))¦flatten([§list, §any])¦flatten(§list)¦distinct(§list)
    compact(§list)¦reverse(§list)¦sort(§list)¦slice(§list, §index, §index)¦slice(§list, 0, 1)¦chunklist(§list, §index)
    coalescelist(§list, §list)¦keys(§map)¦values(§map)¦split(§string, §string)¦range(§index)¦range(§index, §index, §number)
    setunion(§list, §list)¦setintersection(§list, §list)¦setsubtract(§list, §list)¦setproduct(§list, §list)
    matchkeys(["x", "y"], [§key, §key], §known)¦matchkeys(§list, §list, §known)¦formatlist(§verb, §list)
    formatlist("%v%v", §known, §list)¦formatlist("%v%v", §string, §list)¦regexall(§pattern, §string)¦cidrsubnets(§cidr, §bits, §bits, §bits)¦csvdecode(§csv)
    fileset(".", §glob)¦fileset(§path, "**")`),
  map: forms(`
    { a = §any }¦{ a = §any, b = §any }¦{ (§string) = §any, c = §string }¦{ a = §list, b = §list }¦{ a = §map, c = §map }
    { for k, v in §collection : k => v }¦{ for v in §list : §key => v... }¦{ for k, v in §map : k => §any if §bool }
    tomap(§map)¦merge(§map, §map)¦merge(§map, §map)¦merge(§list...)¦merge(tomap(§map), tomap(§map))¦zipmap(§list, §list)
    zipmap([§key, §string], [§any, §any])¦transpose(§map)`),
};

/** Forms that give any kind of value. `§same` is the kind that is wanted. */
const GENERIC = forms(`
  (§bool ? §same : §same)¦(§bool ? §same : §same)¦(var.b ? §same : §same)¦(§bool ? §same : null)¦(§bool ? §any : §any)
  try(§same, §same)¦(§list)[§index]¦(§map)[§key]¦(§map).a¦[§same, §any][§index]¦element(§list, §index)¦one(§list)
  lookup(§map, §key, §same)¦lookup(§map, §key)¦coalesce(§same, §same)¦nonsensitive(§same)¦ephemeralasnull(§same)
  jsondecode(jsonencode(§same))¦yamldecode(yamlencode([§same]))[0]¦jsondecode(§json)¦yamldecode(§yaml)¦regex(§pattern, §string)
  templatefile("one.tpl", { a = §same })¦templatestring({ t = "$\${a}!" }.t, { a = §any })¦"\${§same}"`);

const UNKNOWNS: Record<string, string[]> = {
  string: forms('var.s¦var.s¦"a:${var.s}"¦var.o.a'),
  number: forms("var.n¦var.n¦length(var.l)"),
  bool: forms("var.b"),
  list: forms("var.l¦var.set¦var.t¦[var.s]¦toset([var.s, 1])¦[1, var.d]"),
  map: forms("var.m¦var.o¦{ a = var.s }"),
};
const NULLS: Record<string, string[]> = {
  string: ["tostring(null)"],
  number: ["tonumber(null)"],
  bool: ["tobool(null)"],
  list: forms('(true ? null : tolist(["a"]))¦(true ? null : [1])'),
  map: forms("(true ? null : tomap({ a = 1 }))¦(true ? null : { b = 1 })"),
};
const KINDS = Object.keys(BRANCHES);
const WIDER: Record<string, string> = { index: "number", bits: "number" };

/** Every form, so that a test can check that no function is left out. */
export const GRAMMAR = [...Object.values(BRANCHES).flat(), ...GENERIC, "sensitive(§same)"];

function seeded(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  const random = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  return { random, pick: <T>(items: readonly T[]) => items[Math.floor(random() * items.length)]! };
}

export function generateExpressions(seed: number, count: number) {
  const { random, pick } = seeded(seed);
  const fill = (form: string, same: string, depth: number): string =>
    form.replace(/§([a-z]+)/g, (_, name) => expression(name === "same" ? same : name, depth - 1));

  function expression(wanted: string, depth: number): string {
    if (wanted === "known") return knownList(depth);
    const name = wanted === "any" ? pick(KINDS) : wanted === "collection" ? pick(["list", "map"]) : wanted;
    const kind = KINDS.includes(name) ? name : (WIDER[name] ?? "string");
    const roll = random();
    if (roll < 0.05) return `sensitive(${expression(name, depth)})`;
    if (roll < 0.06) return `(var.e ? ${expression(name, 0)} : ${expression(name, 0)})`;
    if (roll < 0.13) return pick(UNKNOWNS[kind]!);
    if (roll < 0.14) return "var.d";
    if (roll < 0.16) return pick(["null", ...NULLS[kind]!]);
    if (roll < 0.175) return expression("any", 0);
    return depth <= 0 || name !== kind || roll < 0.45 ? pick(LEAVES[name]!) : branch(kind, depth);
  }
  /** For where an unknown element makes OpenTofu plan a wrong known result, which Plinth does not copy. */
  function knownList(depth: number): string {
    const list = expression("list", depth);
    return list.includes("var.") ? knownList(depth) : list;
  }
  const branch = (kind: string, depth: number) => fill(pick(random() < 0.22 ? GENERIC : BRANCHES[kind]!), kind, depth);

  return Array.from({ length: count }, () => branch(pick([...KINDS, "string", "list"]), pick([1, 1, 2, 2, 3])));
}

/** Type constraints, each with a value that mostly has its shape. */
export function generateConversions(seed: number, count: number) {
  const { random, pick } = seeded(seed);
  const some = <T>(make: () => T) => Array.from({ length: pick([0, 1, 2, 2, 3]) }, make);
  const scalar = () => pick(["1", "2", '"1"', '"0"', '"a"', "true"]);
  const stray = () => pick(["null", "null", `sensitive(${scalar()})`, "var.d", pick(pick(Object.values(UNKNOWNS)))]);
  const anything = () => (random() < 0.6 ? scalar() : pick([...LEAVES.list!, ...LEAVES.map!]));

  /** `plain` asks for a constant that fits, as a default must be. */
  type Shape = { type: string; value: (plain?: boolean) => string };
  function shape(depth: number): Shape {
    const { type, value } = depth === 0 || random() < 0.15 ? primitive() : pick([collection, object, tuple])(depth - 1);
    return { type, value: (plain) => (plain || random() > 0.14 ? value(plain) : pick([stray, stray, anything])()) };
  }
  function primitive(): Shape {
    const type = pick(["string", "number", "bool", "any", "any"]);
    return { type, value: (plain) => (plain ? '"1"' : type === "any" ? anything() : pick([scalar(), '"1"', '"0"'])) };
  }
  function collection(depth: number): Shape {
    const [kind, { type, value }] = [pick(["list", "set", "map"]), shape(depth)];
    const items = (plain?: boolean) => some(() => value(plain));
    const literal = (plain?: boolean) =>
      kind === "map" ? `{ ${items(plain).map((item, index) => `k${index} = ${item}`)} }` : `[${items(plain)}]`;
    return { type: `${kind}(${type})`, value: literal };
  }
  function tuple(depth: number): Shape {
    const parts = some(() => shape(depth));
    return {
      type: `tuple([${parts.map(({ type }) => type)}])`,
      value: (plain) => `[${parts.map((p) => p.value(plain))}]`,
    };
  }
  function object(depth: number): Shape {
    const parts = some(() => shape(depth)).map(({ type, value }, index) => {
      const declared = pick([type, `optional(${type})`, `optional(${type}, ${value(true)})`]);
      return { name: "abc"[index], declared, value, required: declared === type };
    });
    const given = (plain?: boolean) => parts.filter(({ required }) => required || plain || random() < 0.6);
    return {
      type: `object({ ${parts.map(({ name, declared }) => `${name} = ${declared}`)} })`,
      value: (plain) => `{ ${given(plain).map(({ name, value }) => `${name} = ${value(plain)}`)} }`,
    };
  }
  return Array.from({ length: count }, () => shape(pick([1, 2, 2, 3]))).map(({ type, value }) => ({
    type,
    value: value(),
  }));
}
