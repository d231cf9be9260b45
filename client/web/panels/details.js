// The facts about the open version.

import {byId, fill, make} from '../elements.js';
import {notice} from '../notices.js';
import {moment, rounded, typeName} from '../words.js';

/** @import {Child} from '../elements.js' */

/** @param {import('../review.js').Review} review */
export function setUpDetails(review) {
  function draw() {
    if (!review.shown) return;
    const {info, take} = review.shown;
    const clip = take?.length ? take : undefined;
    const {notes} = review.records;
    /** @type {[string, Child][]} */
    const facts = [
      ['ID', info.id],
      ['Type', typeName(info)],
      ['Description', notes?.description],
      ['Tags', notes?.tags.join(', ')],
      ['Length', clip && `${rounded(clip.length, 3)} s`],
      ['Frame rate', clip && `${rounded(clip.rate, 3)} fps`],
      ['Loops', clip && (clip.loops ? 'Yes' : 'No')],
      ['Rate scale', clip && clip.rateScale !== 1 && rounded(clip.rateScale, 3)],
      ['Joints', take && String(take.joints.length)],
      ['Author', info.provenance?.author],
      ['Made', moment(info.createTime)],
      ['Expires', moment(info.expireTime)],
      ['Source', info.provenance?.sourcePath],
    ];
    const warnings = take?.warnings ?? [];
    fill(
      byId('details', HTMLElement),
      make(
        'dl',
        '',
        ...facts.flatMap(([name, value]) => (value ? [make('dt', '', name), make('dd', 'prose', value)] : [])),
      ),
      warnings.length > 0 && make('h3', '', 'This page plays it as glTF'),
      ...warnings.map((warning) => notice('warning', warning)),
    );
    byId('details-warning', HTMLElement).hidden = !warnings.length;
  }
  review.addEventListener('content', draw);
  review.addEventListener('records', draw);
}
