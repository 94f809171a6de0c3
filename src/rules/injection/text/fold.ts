/** Letters of other scripts that pass for Latin ones, each followed by the letter that it imitates. */
const LOOK_ALIKES: string =
  'аaвbеeкkмmнhоoрpсcтtуyхxіiјjѕsԁdԛqԝwһhӏlүyαaβbεeζzηhιiκkμmνvοoρpτtυuχxϲcıiɑaɡgɩiոnսuօoհhłløođd' +
  'ᴀaʙbᴄcᴅdᴇeɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz’\'‘\'“"”"„"«"»"';

/** Filled as characters are met, because normalising all 65,536 would slow every start. */
const FOLDED: Uint16Array = new Uint16Array(0x10000);

function foldUnseen(code: number): number {
  const character = String.fromCharCode(code);
  // Decomposing kana or Hangul would merge different syllables.
  const isSyllable = code >= 0x3040 && code < 0xd800;
  const base = (isSyllable ? character : character.normalize('NFKD')).toLowerCase().charAt(0);
  const at = base > '\x7f' ? LOOK_ALIKES.indexOf(base) : -1;
  FOLDED[code] = at < 0 ? base.charCodeAt(0) : LOOK_ALIKES.charCodeAt(at + 1);
  return FOLDED[code] ?? code;
}

/** One code for a letter in any case, width or accent, and for its look-alikes. For comparing, never for showing. */
export function foldCode(code: number): number {
  return FOLDED[code] || foldUnseen(code);
}

/** Folds what is outside ASCII and leaves the rest, so that it is safe on the source of a pattern too. */
export function foldWide(text: string): string {
  return text.replace(/[^\0-\x7f]+/g, (run) => {
    let folded = '';
    for (let at = 0; at < run.length; at++) folded += String.fromCharCode(foldCode(run.charCodeAt(at)));
    return folded;
  });
}

export function fold(text: string): string {
  return foldWide(text).toLowerCase();
}
