/** An action in one line: `effect resource[/subresource] namespace/name [dry] [traits]`, with `?` for null. */
export function actionText(action) {
  const resource = [action.resource ?? '?', action.subresource].filter(Boolean).join('/');
  const place = action.target === 'other' ? 'other' : `${resource} ${action.namespace ?? '?'}/${action.name ?? '?'}`;

  return [action.effect, place, action.dry_run && 'dry', ...action.traits].filter(Boolean).join(' ');
}

export function actionsText(actions) {
  return actions.map(actionText).join('; ');
}
