export const CLERK = { authorization: 'Bearer demo-clerk' };
export const VIEWER = { authorization: 'Bearer demo-viewer' };
export const STRANGER = { authorization: 'Bearer unknown' };
