// The server's advice names the command line's flags. Where the upload dialog has a control for one, it names that.

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  // The ways out of a conflict are buttons.
  [/ Upload with --merge to combine them.*| Give --ours .*/, ''],
  [
    /upload with --base and --merge; keyreel revert brings them back\./,
    'open the version that you started from, upload over it and merge. Their version stays in History.',
  ],
  [/give the metres in one unit with --unit.*/, 'upload it again, and choose under Units of BVH files.'],
  [/check --unit\./, 'check Units of BVH files.'],
  [/Give one with --rig\./, 'Upload it again with its rig in the file, or choose under Rig of Roblox clips.'],
  [/Pick one clip with --clip or --clip-index, or give --rig\./, 'Pick one clip, or choose under Rig of Roblox clips.'],
  [/Pick it with --clip or --clip-index\./, 'Give the file a name in a project that you may write to, and pick one.'],
];

/** @param {string} message */
export const forDialog = (message) => REWORDINGS.reduce((text, [flags, words]) => text.replace(flags, words), message);
