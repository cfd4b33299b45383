// A policy has to see the names that the signer will, and the signer reads a request with Go's libraries.
import { generateKeyPairSync, sign } from 'node:crypto';
import test from 'ava';
import { hostFunction } from '#src/engine/functions/index.js';
import { toJson } from '#src/engine/functions/values.js';

const decode = (text) => toJson(hostFunction('x509.decode')([text]));
const hex = (text) => Buffer.from(text, 'hex');

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const header = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.of(tag, ...header), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const set = (...parts) => der(0x31, ...parts);
const tagged = (identifier, value) => sequence(der(6, hex(identifier)), value);
const extensions = (...items) => tagged('2a864886f70d01090e', set(sequence(...items)));
const alternativeNames = (...names) => tagged('551d11', der(4, sequence(...names)));
const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });

function request(commonName, ...attributes) {
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const signed = sequence(der(2, [0]), sequence(set(tagged('550403', commonName))), key, der(0xa0, ...attributes));
  const whole = sequence(signed, tagged('2a864886f70d01010b', der(5)), der(3, [0], sign('sha256', signed, privateKey)));
  return `-----BEGIN CERTIFICATE REQUEST-----\n${whole.toString('base64')}\n-----END CERTIFICATE REQUEST-----\n`;
}

const ALICE = der(12, 'alice');
const [first, second] = [request(ALICE), request(der(12, 'admin'))];

test('a block that Go reads is read', (t) => {
  const spaced = first.replaceAll('-\n', '- \t\n').replace('\nM', '\n M');
  for (const text of [first + second, `note\n${first}`, first.replaceAll('\n', '\r\n'), first.trimEnd(), spaced]) {
    t.is(decode(text).Subject.CommonName, 'alice');
  }
});

test('a block that Go passes over for the next is an error', (t) => {
  for (const flawed of [
    ` ${first}`,
    `${first.trimEnd()}x\n`,
    first.replace('-\n', '-'),
    first.replace('-\n', '-\r\r\n'),
    first.replace('\nM', '\n\fM'),
    first.replace('\n-----END', '-----END'),
    first.replace('\n-----END', '====\n-----END'),
  ]) {
    t.throws(() => decode(flawed + second), { message: /as PEM/ }, flawed);
  }
});

test('a name is the text that Go reads, or an error', (t) => {
  const wide = (text) => der(30, Buffer.from(text, 'utf16le').swap16());
  for (const name of [...[12, 19, 20, 22].map((tag) => der(tag, 'admin')), wide('admin'), wide('admin\0')]) {
    t.is(decode(request(name)).Subject.CommonName, 'admin');
  }
  for (const name of [der(28, hex('00000061')), der(26, 'a'), der(0x2c, ALICE), der(0x8c, 'a')]) {
    t.throws(() => decode(request(name)), { message: /malformed/ }, name.toString('hex'));
  }
});

test('every list of extensions counts, and an IPv4-mapped address reads as IPv4', (t) => {
  const names = alternativeNames(der(0x82, 'a.test'), der(0x87, hex('00000000000000000000ffff0a000001')));
  const { DNSNames, IPAddresses, Extensions } = decode(request(ALICE, extensions(), extensions(names)));
  t.deepEqual([DNSNames, IPAddresses, Extensions.length], [['a.test'], ['10.0.0.1'], 1]);
});
