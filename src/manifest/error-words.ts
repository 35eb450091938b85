/**
 * Words in the error messages of Helm, Kustomize and Go's parsers. They are shown even if a value contains them too,
 * so that a description among a chart's values does not blank out the message. Other plain words are shown unless a
 * value contains them.
 */
export const ERROR_WORDS: ReadonlySet<string> = new Set(
  `a accumulating add additional after allowed already an anchor and annotations any api apply apps are args argument
  array as associated at bad base base64 be been before behavior block bool boolean bounds build builtin but by bytes
  call calling can cannot character chart charts closing colon command comparable comparison component components config
  configmap configuring constraint contain contains contents context converting could current cycle data decode decoding
  default defined dependency detected did directory do doc document does don duplicate during element empty end env eof
  error errors escape evaluate evaluating executing execution exist exists expected fail failed false field file files
  find float float32 float64 following for format found from function generator go got gotpl greater has have id illegal
  illegally improper in include incompatible indentation index indicator int int32 int64 integer interface into invalid
  is it item items iterate json key keys kind kustomization label labels least length less line list literal load
  loading looking malformed map mapping match matches maximum may meet merge merging message metadata method minimum
  mismatch missing multiple must name names namespace nil no node not null number object of on one only op operand
  operation options or out over pairs parse parsing patch patches path pattern pointer properties property quoted range
  referenced regexp registered release remove repeats replace replacement required resource resources root s scalar
  scanning schema secret selected selector sequence set should slice source sources spec specifications specified specify
  start str strategic stream string struct such t tab tag target template templates test testing than that the this time
  to token too tpl transformer trouble true type types unable unclosed undefined unexpected unique unknown unmarshal
  unmarshaling unsupported unterminated untyped up url utf8 v1 v2 valid validation value values variable version want
  was when while with wrong yaml`.split(/\s+/),
);
