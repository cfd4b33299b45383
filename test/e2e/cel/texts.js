// Text at the edges of each library's syntax, valid and not.
const words = (text) => text.trim().split(/\s+/);

export const texts = {
  number: [
    ...words(`0 -0 +7 007 -42 1.5 .5 5. 1e3 1E-7 1e309 1e-400 0x1p-2 0x1.8P1 0x10 0x_1p0 1_000 1_0.2_5 _1 1__0 1e 0b1
      inf -Infinity +INF infinit NaN -nan 9223372036854775807 9223372036854775808 -9223372036854775808 ١
      18446744073709551615 18446744073709551616 0000000000000000000000001 true T tRUE f FALSE 1 yes --1 +-1`),
    '',
    ' 1',
  ],
  quantity: [
    ...words(`0 1 -1 +1 1. .5 . + - m Ki Ei e3 500m 1000m 1.0 1.5Gi 1024Mi 0.5Ki 1k 1K 1ki 12e6 12E6 1E 1e 1e-3 1e+3 1.5e1
      1n 0.1n -0.1n 5u 007 0.000 0.0000000000 8Ei 7Ei 1Pi 1Ti 99Ti 100Ti 99999Gi 100000Gi 999999999999999999 9223372036854775807
      9223372036854775808 9E 10E 1e19 1e40 1e-40 1e308 1e400 123456789.123456789 1.2.3 1e1.5 1Mib 1mm 0x10 1_000 0e99`),
    '',
    ' 1',
    '1 Gi',
  ],
  duration: [
    ...words(`0 +0 -0 00 1 s 1s -1.5h +90m 1h30m15.5s 1m1h .5s 5.s .s 1d 1S 1ns 1us 1µs 1μs 1ms 0.5ns 1.0000000019s 100ns
      0.33333333333333333333333h 2562047h47m16.854775807s 2562047h47m16.854775808s -2562047h47m16.854775808s 2562048h
      9223372036854775807ns 2562046h59m59.999999999s 1h-1m 1e3s 1mss - 99999999999999999999ns`),
    '',
    '1 s',
  ],
  timestamp: words(`2024-02-29T23:59:59Z 2023-02-29T00:00:00Z 2024-03-10T09:59:59.999Z 2024-03-10T10:00:00Z
    2009-02-13T23:31:30.123456789+05:30 2009-02-13T23:31:30.1234567891-08:00 2009-02-13T23:31:30,5Z 2009-02-13T3:31:30Z
    2009-02-13t23:31:30z 2009-02-13T23:31:30 2009-02-13T24:00:00Z 2009-02-13T23:59:60Z 2009-02-13T23:31:30.Z 2009-02-13
    2009-02-13T23:31:30+24:60 2009-02-13T23:31:30+25:00 2009-02-13T23:31:30-00:00 2009-02-13T23:31:30+0100 2009-2-13T23:31:30Z
    0001-01-01T00:00:00Z 0001-01-01T00:00:00+00:01 0000-12-31T23:00:00-01:00 9999-12-31T23:59:59.999999999Z 2009-13-01T00:00:00Z
    9999-12-31T23:59:59-00:01 1969-12-31T23:59:59.5Z 1900-02-29T00:00:00Z 2000-12-31T12:00:00Z 2009-04-31T00:00:00Z
    2009-02-13T23:31:30x5Z 2009-02-13T23:31:30ZT 2009-02-00 2024-02-29`),
  zone: [
    ...words(`UTC utc America/Los_Angeles Europe/Oslo europe/oslo Asia/Kathmandu Australia/Lord_Howe US/Central Etc/GMT+5
      Mars/Olympus +05:30 -08:00 -00:30 02:00 2:5 +25:00 +01:-30 +0100 : a:b PST EST CET EST5EDT Japan`),
    '',
  ],
  ip: [
    ...words(`0.0.0.0 127.0.0.1 10.1.2.3 169.254.1.1 224.0.0.251 224.0.1.1 239.1.1.1 240.0.0.1 255.255.255.255 1.2.3 1.2.3.4.5
      256.1.1.1 01.2.3.4 1..2.3 :: ::1 1:: ::0:0 fe80::1 febf::1 fec0::1 ff02::1 ff12::1 ff05::2 2001:db8::1 2001:DB8::1
      2001:0db8:0:0:1:0:0:1 1:0:0:2:0:0:0:3 1:0:2:3:4:5:6:7 1:2:3:4:5:6:7:: ::2:3:4:5:6:7:8 1:2:3:4::5:6:7:8 1:2:3:4:5:6:7 1::2::3
      ::: :1 12345::1 00001::1 ::ffff:1.2.3.4 ::ffff:102:304 ::1.2.3.4 64:ff9b::1.2.3.4 1:2:3:4:5:6:1.2.3.4 1:2:3:4:5:6:7:1.2.3.4
      ::01.2.3.4 1.2.3.4:: fe80::1%eth0 [::1] g::1 10:0:0:1:10:0:0:100`),
    '',
    ' 1.2.3.4',
  ],
  cidr: words(`0.0.0.0/0 10.0.0.0/8 10.1.2.3/8 10.1.2.3/32 10.1.2.0/31 10.0.0.0/33 10.0.0.0/08 10.0.0.0/+8 10.0.0.0/-1 10.0.0.0
    10.0.0.0/ /8 10.0.0.0/8/8 ::/0 2001:db8::/32 2001:db8::1/127 ::1/128 ::1/129 fe80::1%eth0/64 ::ffff:1.2.3.4/120 ::ffff:0:1/80`),
  url: [
    ...words(String.raw`https://example.com HTTPS://Example.COM:443/a/../b?x=1&x=2&y#top /path * // //host/path ///three
      example.com a/b mailto:a@example.com a:b/c?d=e :80 1a://b http: http:// http:/one http:///p http://h? http://h?? http://h#f
      http://h/#f http://h/a#%zz http://h/?a#%zz http://h:/ http://h:x/ http://h:1:2/ http://:80 http://[::1]:80/ http://[::1]
      http://[::1 http://[::1]x http://[1.2.3.4]/ http://[x]/ http://a[::1]/ http://[fe80::1%25en0]/ http://[fe80::1%en0]/ http://u:p@h/ http://u%40:p%3a@h http://a@b@h/
      http://é@h/ http://%zz@h http://é.example/é?é=é http://%C3%A9/ http://%41/ http://a%25b/ http://h/%41%2f http://h/%2fé
      http://h/%4 http://h/[x]!'()* http://h/a\b{}|^"<> http://h\b/ http://h_x<>"/ http://h/?a=1;b=2&c=%zz&d=+%2B&=e&&f=g=h
      file:///etc/hosts git+ssh://git@h/r.git ?a=b`),
    '',
    'http://h/a b?c d',
    'http://a b/',
    ' http://h/',
    'http://h/\n',
  ],
  semver: [
    ...words(`1.2.3 0.0.0 v1.2.3 vv1.2.3 1.2 1 v1 01.02.03 1.00.0 1.2.3.4 1..3 1.2. 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta
      1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1+build.5 1.0.0+01 1.0.0-01 1.0.0-0a 1.0.0- 1.0.0+ 1.0.0-a..b 1.0.0+a..b 1.0.0--
      1.0.0-a_b 1.0.0+a+b 1.0.00-rc 1.0.-rc 1.0-rc 1+b 1.0.0-Z -1.0.0 18446744073709551615.0.0 18446744073709551616.0.0
      1.0.0-18446744073709551616 1.0.0 v`),
    '',
    ' 1.2.3',
  ],
  name: [
    ...words(`a web-1 1web Web a.b a..b -a a- a-- - A- é- a_b a/b example.com/Name /a a/ a/b/c Example.com/a é
      123e4567-e89b-12d3-a456-426614174000 123E4567E89B12D3A456426614174000 123e4567 aGk= aGk aG== a=== aGk/`),
    '',
    'a\n',
    'a'.repeat(63),
    `${'a'.repeat(63)}-`,
    `${'a.'.repeat(127)}a`,
  ],
  pattern: [
    ...words(String.raw`a ^a b$ . .* a* a*? \d+ [a-z]+ (?i)WEB \b \pL+ [[:alpha:]]+ a|ab (a)(b)? \w+\.\w+ (?s).+ (?m)^.$ \x{1F30D}
      ^$ a{2} a{1001} ( [z-a] \1 (?=a) (?P<n>a) (?<n>a) \Qa.\E \z \Z \C a** \s [^a] (?U)a+ ^[\w.-]+/`),
    '',
  ],
  text: [
    '',
    'a',
    'b',
    'ab',
    'aab',
    'abab',
    'web',
    'a,b,,c',
    ',',
    ' Ab\t',
    '\u00a0a\u0085',
    '\ufeffa',
    'ÀÉ',
    'é🌍é',
    '🌍',
    'a\nb',
    '\uffff',
    '"\\\x07\x01\x7f',
  ],
};

/** As a CEL literal that the API server's parser reads back the same. */
export function literal(text) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `'${text.replace(/['\\]|[^ -~¡-\ufefe\u{10000}-\u{10ffff}]/gu, escape)}'`;
}
